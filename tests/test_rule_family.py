"""ISO3, TD, SARSA, Q and ICO-AC against float64 and known answers, and every rule on the robot."""

import random
from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreflex
from foreflex.records.tasks import built_in_tasks
from foreflex_fw.behaviours.attraction import CorrelationSeeker
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.td import Td
from foreflex_fw.portable import zeros
from foreflex_fw.rules.ico import Ico
from foreflex_fw.rules.ico_ac import IcoAc
from foreflex_fw.rules.iso import Iso
from foreflex_fw.rules.iso3 import Iso3
from foreflex_fw.rules.q import Q
from foreflex_fw.rules.sarsa import Sarsa
from tests.support.armv6m import KERNEL, checked
from tests.support.oracles import approaches, context, filtered, off_by
from tests.support.rigs import needs_micropython

ONLY = zeros(1)  # the features of a world with one state
SLOW = {("dock", rule) for rule in ("ico", "iso", "iso3")}
RULES = [
    (task, rule)
    for task in ("avoid", "dock")
    for rule in built_in_tasks()[task].rules
    if rule != "external"
]


def floats(block):
    return np.divide(block, WEIGHT_ONE)


@pytest.mark.parametrize("rate_hz", [25, 50, 200])
def test_iso3_matches(rate_hz):
    rule = Iso3(
        context(iso3__rate=0.05, bank__fastest_hz=5, bank__weight_limit=4, tick__rate_hz=rate_hz),
        "w",
        2,
    )
    inputs, outputs = approaches(2000), []
    for x in zip(*inputs, strict=True):
        rule.x[:] = array("i", [round(value * ONE) for value in x])
        outputs.append(rule.step(True) / ONE)

    u = np.column_stack(
        [filtered(x, 5 / (j + 1) / rate_hz, 0.6) for x in inputs[:2] for j in range(5)]
    )
    u0 = filtered(inputs[2], 2 / rate_hz, 0.6)
    omega = np.sqrt(filtered(np.eye(1, 2000)[0], 2 / rate_hz, 0.6)[0])  # of the sampled filter
    relevance = np.maximum(0, np.diff(abs(u0), prepend=0)) / omega
    w, v = np.zeros(10), [0]
    for t in range(2000):
        v.append(u0[t] + w @ u[t])
        w += 0.05 * relevance[t] * u[t] * (v[-1] - v[-2])
    assert off_by(outputs, v[1:]) < 0.01
    assert off_by(floats(rule.w[:10]), w) < 0.01


def test_iso3_learns_a_steady_predictor_by_the_integral_of_the_reflexs_squared_slope():
    """For a step into a critically damped filter that integral is omega / 4."""
    rule = Iso3(
        context(iso3__rate=0.01, bank__filters=1, bank__quality=0.5001, bank__reflex_hz=0.2), "w", 1
    )
    for step in range(900):
        rule.x[:] = array("i", [ONE, ONE * (100 <= step < 500)])
        rule.step(True)
    assert floats(rule.w) == pytest.approx([0.01 / 4, 0], rel=0.02)


@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
@pytest.mark.parametrize("decay", [0, 0.8])
@pytest.mark.parametrize("kind", [Td, Sarsa, Q])
def test_value_rules_match(kind, decay, traces):
    """The oracle is told the firmware's actions, so that both live the same life."""
    gamma, alpha, start, actions = 0.9, 0.1, 0 if kind is Td else 0.25, 1 if kind is Td else 3
    parts = context(td__gamma=gamma, td__lambda=decay, td__rate=alpha, explore__optimism=start)
    parts.settings.values |= {"td.traces": traces, "explore.epsilon": 400_000, "explore.halving": 0}
    rule = Td(parts, "w", 12, 2) if kind is Td else kind(parts, "w", Problem(12, 2, 3))
    w, e, rng, value, reward = (
        np.zeros((12, actions)),
        np.zeros((12, actions)),
        random.Random(1),
        0,
        0,
    )
    for step in range(2000):
        state = [rng.randrange(6), 6 + rng.randrange(6)]
        action = rule.step(array("i", state), round(reward * ONE)) % actions
        q = start + w[state].sum(axis=0)
        w += alpha / 2 * (reward + gamma * (q.max() if kind is Q else q[action]) - value) * e
        e *= 0 if kind is Q and q[action] < q.max() - 1 / ONE else gamma * decay
        e[state] *= traces == "accumulating"
        e[state, action] += 1
        value, reward = start + w[state, action].sum(), 0.25 * (action == state[0] % 3)
        if step % 50 == 49:
            rule.finish(ONE // 2)
            w += alpha / 2 * (0.5 - value) * e
            e[:] = 0
    assert off_by(floats((rule if kind is Td else rule.q).w), w.ravel()) < 0.01


@pytest.mark.parametrize(("kind", "ahead"), [(Sarsa, 0.75), (Q, 1)])
def test_sarsa_values_what_it_does_and_q_the_best(kind, ahead):
    """One state, where action 0 pays 1, and half of all actions are random."""
    parts = context(
        td__gamma=0.5, td__lambda=0, td__rate=0.01, explore__epsilon=0.5, explore__halving=0
    )
    rule, reward = kind(parts, "w", Problem(1, 1, 2)), 0
    for _ in range(10_000):
        reward = ONE * (rule.step(ONLY, reward) == 0)
    assert floats(rule.q.w) == pytest.approx([1 + ahead, ahead], abs=0.04)


@pytest.mark.parametrize(("age", "left"), [(0, 1), (100, 1 / 2), (300, 1 / 4)])
@pytest.mark.parametrize("method", ["epsilon", "softmax"])
def test_exploration_anneals_with_an_age_that_is_frozen_with_the_weights(method, age, left):
    parts = context(
        explore__epsilon=0.6, explore__temperature=0.5, explore__halving=100, learn__frozen=1
    )
    parts.settings.values |= {"explore.method": method, "explore.optimism": 0}
    rule = Sarsa(parts, "w", Problem(1, 1, 2))
    rule.q.w[0], rule.age[0] = WEIGHT_ONE // 4, age
    before = parts.weights.dump()
    worse = np.mean([rule.step(ONLY, ONE) for _ in range(3000)])
    expected = 0.3 * left if method == "epsilon" else 1 / (1 + np.exp(0.25 / (0.5 * left)))
    assert worse == pytest.approx(expected, abs=0.025)
    assert parts.weights.dump() == before


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-65535, -1, 0, 1, 65535]), min_size=1, max_size=6))
def test_greedy_shares_ties_evenly_on_the_chip_too(q):
    chance = zeros(len(q))
    assert q[checked(KERNEL["choose"], chance, array("i", q), len(q), 0, 0, 0)] == max(q)
    assert list(chance) == [ONE // q.count(max(q)) * (value == max(q)) for value in q]


def mixed_life(advice, steps):
    """Turning by +1 pays. Returns the rule, and m in float64 from the same errors and choices."""
    rule = IcoAc(context(mix__rate=0.02, actor__rate=0.02, td__gamma=0), "w", Problem(1, 1, 3))
    rule.advice, reward, credit, m = round(advice * ONE), 0, 0, 0
    for _ in range(steps):
        out = 1 - rule.step(ONLY, reward)
        m += 0.02 * rule.delta / ONE * credit
        mean = (rule.pi[0] - rule.pi[2]) / ONE
        credit, reward = (out - mean) * (advice - mean), out * ONE // 4
        assert rule.output() / ONE == pytest.approx((1 + m) * advice + (1 - m) * out, abs=0.002)
    return floats(rule.m)[0], m


@pytest.mark.parametrize("advice", [1, -0.5])
def test_ico_ac_matches_and_heeds_only_good_advice(advice):
    learned, expected = mixed_life(advice, 150)
    assert learned == pytest.approx(expected, rel=0.01)
    assert learned * np.sign(advice) > 0.2


@needs_micropython
@pytest.mark.parametrize(("task", "rule"), RULES)
def test_every_rule_gives_the_same_bits_with_the_heap_locked(task, rule):
    hurried = {"dock.wander_min_s": 0, "dock.wander_max_s": 2, "dock.give_up_s": 10}
    lives = []
    for runtime in "cpython", "micropython":
        with foreflex.simulate(seed=3, runtime=runtime) as robot:
            run = robot.start(robot.prepare(task, rule, seed=3, settings=hurried), 0.4)
            ticks = run.advance(60)
            lives.append((run.wait().weights, ticks["truth_x_m"].tolist()))
    assert lives[0] == lives[1]
    learned = [any(w) for name, w in lives[0][0].blocks.items() if f".{rule}" in name]
    # The attractive reflex seldom fires so soon; the next test sees it learn.
    assert any(learned) or built_in_tasks()[task].rules[rule] == "baseline" or (task, rule) in SLOW


@pytest.mark.parametrize("kind", [Ico, Iso])
def test_a_miss_close_to_the_dock_teaches_turning_from_afar(kind):
    seeker = CorrelationSeeker(context(), "w", kind)

    def turn(left, right, ticks=100):
        return [seeker.step(left, right, 0) for _ in range(ticks)][-1]

    seeker.begin()
    assert turn(4, 1) == 0
    assert turn(7, 1, 15) > 1500
    turn(7, 7)
    assert turn(4, 1) > 0 > turn(1, 4)


@pytest.mark.parametrize(("task", "rule"), [("avoid", "q"), ("dock", "sarsa"), ("dock", "ico-ac")])
def test_the_robot_learns(task, rule):
    lives = (foreflex.run(task, rule, minutes=3, seed=seed, log=False) for seed in (1, 2, 3))
    if task == "avoid":
        assert sum(at_s > 120 for at_s in next(lives).bumps_at_s) <= 4  # the reflex alone makes 15
    else:
        tests = [
            foreflex.evaluate(weights=life.weights, seed=life.seed, trials=6) for life in lives
        ]
        assert sum(test.docked_within(30) for test in tests) / 3 > 0.8


def test_without_shaping_the_actor_takes_its_sparse_settings():
    def learned(**settings):
        named = {name.replace("__", "."): value for name, value in settings.items()}
        return foreflex.run("dock", minutes=4, seed=2, settings=named, log=False).weights_crc32

    assert learned(actor__sparse_lambda=0) == learned() != learned(actor__lambda=0)
    sparse = learned(reward__shaping=0)
    assert learned(reward__shaping=0, actor__lambda=0) == sparse
    assert learned(reward__shaping=0, actor__sparse_lambda=0) != sparse
