"""The Q-network against float64, on ARMv6-M, and within the reward loop."""

import random
from array import array
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex_fw.behaviours.reward_avoidance import ACTION, DECISIONS, TILINGS
from foreflex_fw.core.declarations import Refusal, Signal
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.learning.network import block_name, count_weights
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.portable import zeros
from foreflex_fw.rules.dqn import Dqn
from foreflex_fw.rules.sarsa import Sarsa
from tests.support.armv6m import KERNEL, checked
from tests.support.oracles import context, off_by

quick = settings(max_examples=40, derandomize=True, deadline=None)


def seen(count):
    return tuple(Signal(f"seen_{n}", ONE, "", "") for n in range(count))


def layers(w, sizes):
    """Views of `w`, one a layer, whose last column is the biases."""
    shapes = [(after, before + 1) for before, after in pairwise(sizes)]
    parts = np.split(w, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def passed(network, x):
    h = [np.append(4 * x - 2, 1)]
    for w in network[:-1]:
        h.append(np.append(np.maximum(w @ h[-1], 0), 1))
    return h, network[-1] @ h[-1]


@pytest.mark.parametrize("hidden", [[8], [10, 9]])
def test_dqn_matches_float64(hidden):
    """The oracle is told the firmware's actions and draws, so that both live the same life."""
    alpha, gamma, kept, every, sizes = 0.1, 0.75, 32, 7, [2, *hidden, 3]
    parts = context(
        dqn__rate=alpha,
        dqn__gamma=gamma,
        dqn__memory=kept,
        dqn__target_every=every,
        dqn__replays=2,
        explore__epsilon=0.5,
    )
    parts.weights.offered = [block_name("w", sizes)]
    rule, rng, draws = (
        Dqn(parts, "w", Problem(0, 0, 3, seen(2))),
        random.Random(1),
        parts.rng("replay"),
    )
    first = np.divide(rule.w, WEIGHT_ONE)
    w = first.copy()
    network, memory, stored, copied_at, last = layers(w, sizes), {}, 0, -every, None
    for step in range(300):
        x = array("i", [rng.randrange(ONE + 1), rng.randrange(ONE + 1)])
        state = np.divide(x, ONE)
        reward = 0.5 * (last is not None and last[1] == int(2.99 * last[0][0]))
        action = rule.step(x, round(reward * ONE))
        if last:
            memory[stored % kept], stored = (*last, reward, state), stored + 1
        for _ in range(2 * bool(memory)):
            if stored - copied_at >= every:
                target, copied_at = layers(w.copy(), sizes), stored
            s, a, r, after = memory[draw(draws) * len(memory) // ONE]
            y = r if after is None else r + gamma * passed(target, after)[1].max()
            h, q = passed(network, s)
            g = np.eye(3)[a] * alpha * np.clip(y - q[a], -1, 1) / sum(v @ v for v in h)
            for layer, before in zip(network[::-1], h[::-1], strict=True):
                layer[:], g = layer + np.outer(g, before), ((g @ layer) * (before > 0))[:-1]
        last = state, action
        if step % 10 == 9:
            rule.finish(2 * ONE)
            memory[stored % kept], stored, last = (*last, 2, None), stored + 1, None
    assert off_by(np.divide(rule.w, WEIGHT_ONE) - first, w - first) < 0.01


def test_it_learns_known_values():
    """One state, where action 0 pays 1."""
    parts = context(dqn__gamma=0.5, dqn__hidden=4, dqn__replays=2, explore__epsilon=1)
    rule, reward = Dqn(parts, "w", Problem(0, 0, 2, seen(1))), 0
    for _ in range(300):
        reward = ONE * (rule.step(zeros(1), reward) == 0)
    assert np.divide(rule.q, ONE) == pytest.approx([2, 1], abs=0.01)


def test_frozen_it_changes_nothing():
    parts = context(learn__frozen=1)
    rule, before = Dqn(parts, "w", Problem(0, 0, 2, seen(1))), parts.weights.dump()
    for _ in range(5):
        rule.step(zeros(1), ONE)
    assert parts.weights.dump() == before


@quick
@given(
    st.sampled_from([[1, 149, 2], [16, 16, 16], [2, 1, 190, 2], [2, 5, 4, 3]]),
    st.sampled_from([(1,), (-1,), (-1, 1), (-1, 0.001, 0.3, 1)]),
    st.sampled_from([-ONE, 1, ONE]),
    st.randoms(use_true_random=True),
)
def test_no_pass_overflows_on_the_chip(sizes, shares, error, rng):
    w = array("i", [int(WEIGHT_MAX * rng.choice(shares)) for _ in range(count_weights(sizes))])
    x = array("i", [rng.choice((0, ONE // 2, ONE)) for _ in range(sizes[0])])
    h, g, ended = zeros(sum(sizes) + len(sizes) - 1), zeros(400), array("i", [*sizes, 0])
    assert checked(KERNEL["forward"], h, w, ended, x) == max(h[-sizes[-1] :])
    checked(KERNEL["descend"], w, h, g, ended, 1, error, ONE // 2)
    assert max(map(abs, w)) <= WEIGHT_MAX


@quick
@given(
    st.lists(st.sampled_from([0, 1, ONE]), min_size=4, max_size=4),
    st.integers(0, 15),
    st.integers(-9 * ONE, 9 * ONE),
    st.integers(0, 1),
)
def test_a_transition_comes_back_whole(x, action, reward, ends):
    memory, s, after, outcome = zeros(6), zeros(2), zeros(2), zeros(3)
    before, then = array("i", x[:2]), array("i", x[2:])
    checked(KERNEL["remember"], memory, 1, 2, before, action, reward, then, ends)
    checked(KERNEL["recall"], memory, 1, 2, s, after, outcome)
    assert [*s, *after, *outcome] == [*x, action, np.clip(reward, -4 * ONE, 4 * ONE), ends]


class Wide(RewardLoop):
    block, observed, bins, actions = "task", seen(16), (3,) * 16, 16
    action_signal, tilings, decisions_hz = ACTION, TILINGS, DECISIONS


def test_a_task_too_wide_for_tiles_is_learned_a_pass_at_a_time_in_every_second_tick():
    with pytest.raises(Refusal, match="--rule dqn"):
        Wide(context(), "sarsa", Sarsa)
    parts = context()
    loop, busy, changes = Wide(parts, "dqn", Dqn), [], 0
    for _ in range(40):
        before = bytes(loop.rule.w)
        if loop.due():
            loop.reward = ONE
            loop.decide()
        busy.append(int(loop.busy))
        changes += bytes(loop.rule.w) != before
    assert busy[10:] == [1, 1, 0, 1, 0, 1, 0, 1, 0, 1] * 3
    assert changes == 15 // 3


def test_too_many_hidden_units_are_refused_with_the_most_that_fit():
    with pytest.raises(Refusal, match=r"limit is 600; give it at most 17 hidden"):
        Wide(context(dqn__hidden=18), "dqn", Dqn)
    Wide(context(dqn__hidden=17), "dqn", Dqn)
