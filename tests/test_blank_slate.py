"""Learning without being told the body, and keeping the wiring that weights and rules were for."""

from array import array
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import foreflex
from benchmarks.trials import either_order, run, traced
from foreflex import ForeflexError
from foreflex_fw.exact import MILLION, packed
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_sim.arenas.arena import Change
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import load_profile
from tests.support.armv6m import KERNEL, checked

ROOT = Path(__file__).parents[1]
BLANK, MIRRORED = ({"learn.wiring": wiring} for wiring in ("blank", "mirrored"))
quick = settings(max_examples=40, derandomize=True, deadline=None)


def edgy(low, high):
    return st.sampled_from([low, high]) | st.integers(low, high)


def vectors(low, high, count=8):
    return st.lists(edgy(low, high), min_size=count, max_size=count).map(lambda v: array("i", v))


def robot_with(*bearings_deg):
    return load_profile("pico").with_keys("vl53l4cd", bearings_deg=bearings_deg, range_xshut=None)


def crossed(at_s, order, arena="random"):
    return replace(load_arena(arena, 1), change=(Change(at_s, range_order=order),))


@quick
@given(
    vectors(-WEIGHT_ONE, WEIGHT_ONE),
    vectors(0, ONE),
    vectors(0, ONE),
    edgy(0, ONE * 6 // 10),
    edgy(-ONE, ONE),
    edgy(-ONE, ONE),
)
def test_sides_follow_their_equation_on_arm(s, y, x, follow, rate, felt):
    sides, level = np.divide(s, WEIGHT_ONE), np.divide(y, ONE)
    dy = follow / ONE * (np.divide(x, ONE) - level)
    passing = np.clip(level * dy.sum() - level.sum() * dy, -1, 1)
    c = np.clip((rate * passing + felt * level**2) / ONE, -1, 1)
    others = (sides @ level - sides * level) / np.maximum(level.sum() - level, 320 / ONE)
    expected = sides + 3 / 8 * c + abs(c) * (5 / 8 * others - sides)
    checked(KERNEL["take_sides"], s, y, x, 8, follow, rate, felt)
    assert np.divide(s, WEIGHT_ONE) == pytest.approx(expected, abs=0.003)


@quick
@given(vectors(-1000, 1000), vectors(-ONE, ONE), edgy(WEIGHT_ONE // 100, WEIGHT_MAX))
def test_a_soft_bound_shrinks_each_step_on_arm(thousandths, x, limit):
    w = array("i", [each * limit // 1000 for each in thousandths])
    before, step = np.divide(w, limit), np.divide(x, ONE) / 2
    wear = abs(step) + 1 / 2 / 256
    checked(KERNEL["add_scaled"], w, x, 8, packed(limit, 2 * WEIGHT_ONE), ONE, -limit)
    assert np.divide(w, limit) == pytest.approx(before + step - wear * before, abs=0.003)
    checked(KERNEL["add_scaled"], w, x, 8, packed(40 * MILLION, MILLION), 4 * ONE, -limit)
    assert max(map(abs, w)) <= limit


def test_it_learns_its_sides_and_again_when_the_wires_are_crossed():
    result, ticks = traced("avoid", "ico", 2, 1, BLANK, arena=crossed(60, (2, 1, 0)))
    lean = ticks["side_range_0"] - ticks["side_range_2"]
    assert lean[0] == 0 and lean[1500:3000].min() > 0 > lean[4500:].max()
    assert len(result.bumps_at_s) <= 6 and result.cells_last_2min >= 60


@pytest.mark.parametrize("rule", ["ico", "sarsa"])
def test_the_learner_never_reads_the_bearings(rule):
    """The same wires, once listed as they are and once crossed behind the firmware's back."""
    signals = "turn_rad_s", "speed_m_s"
    given = {"settings": BLANK, "noise": False}
    _, told = traced("avoid", rule, 0.5, 1, robot=robot_with(0, -40, 40), **given)
    _, misled = traced("avoid", rule, 0.5, 1, arena=crossed(0, (1, 2, 0)), **given)
    assert all(np.array_equal(told[name], misled[name]) for name in signals)


@pytest.mark.parametrize("rule", ["ico", "actor-critic", "dqn"])
@pytest.mark.parametrize("count", [1, 8])
def test_one_to_eight_sensors_serve(rule, count):
    robot = robot_with(*range(0, -20 * count, -20))
    assert run("avoid", rule, 0.05, 1, robot=robot, settings=BLANK).ended == "finished"


def test_it_does_not_spin_for_ever_in_a_tight_place():
    settings = BLANK | {"avoid.reach_m": 1.2, "fixed.weight": 0.2}  # so that no way is ever clear
    assert run("avoid", "fixed", 0.5, 1, settings=settings).cells_last_2min >= 5


@pytest.mark.parametrize("seed", [2, 3])
@pytest.mark.parametrize("rule", ["sarsa", "ico-ac"])
def test_it_docks_with_the_receivers_in_either_order(rule, seed):
    given = {"arena": either_order(seed)}
    weights = run("dock", rule, 3, seed, settings=BLANK, **given).weights
    assert foreflex.evaluate(weights=weights, trials=5, seed=seed, **given).docked_within(30) >= 0.8
    if rule == "ico-ac":
        assert (weights.blocks["blank-seek.sides"][0] < 0) == seed % 2


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2), (0, 2, 1)])
def test_the_map_stands_aside_when_the_bearings_are_wrong(order):
    with foreflex.simulate(crossed(0, order)) as robot:
        robot.start(robot.prepare("dock", settings=BLANK), 1.5).wait()
        places = robot.simulator.runtime.lockstep.robot.brain.task.map
        places.trusted, places.compass.uncertainty, places.turn = True, 0, 7
        places.begin()
        assert places.steer() == (7 if order == (0, 1, 2) else None)


@pytest.mark.parametrize("wiring", [BLANK, MIRRORED])
def test_weights_keep_their_wiring_in_a_file_and_on_the_robot(wiring):
    with foreflex.simulate() as robot:
        weights = robot.prepare("dock", settings=wiring).weights
        robot.save_weights()
        for start in weights, "kept", "robot":
            assert robot.prepare("dock", weights=start).settings.items() >= wiring.items()


def test_a_rule_file_keeps_the_mirrored_wiring_unless_it_is_asked():
    rule = ROOT / "examples" / "leaky_ico.py"
    with foreflex.simulate(rule=rule) as robot:
        assert robot.prepare("avoid", rule).weights.layout == [("avoid.leaky_ico.py", 11)]
        assert "blank-avoid.sides" in robot.prepare("avoid", rule, settings=BLANK).weights.blocks


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("Dock", "one_sided"),
        ("DockBlank", "balance"),
        ("Avoid", "flank"),
        ("AvoidBlank", "range_0"),
    ],
)
def test_each_environment_has_its_wiring(name, first):
    with gymnasium.make(f"foreflex.gym:foreflex/{name}-v0", settings={"ico.rate": 2}) as env:
        assert env.unwrapped.observation_names[0] == f"seen_{first}"


def test_an_ablation_sets_the_learner_beside_each_control(tmp_path):
    given = {"ablate": True, "seeds": 1, "minutes": 0.02, "jobs": 1, "out": tmp_path}
    comparison = foreflex.compare("dock", "sarsa", settings=BLANK, **given)
    learner, *controls = comparison.outcomes
    assert {comparison.reference(control) for control in controls} == {learner}
    assert {control.label for control in controls} >= {
        *(f"sarsa ({words})" for words in ("frozen at birth", "no map", "mirrored")),
        *(f"constant (action {action})" for action in range(3)),
        *("fixed", "braitenberg"),
    }
    for rules, cure in ("random", "a learning rule"), (["q", "sarsa"], "one --rule"):
        with pytest.raises(ForeflexError, match=cure):
            foreflex.compare("dock", rules, **given)


def test_a_run_advances_by_a_time_that_floats_make_a_hair_too_long():
    with foreflex.simulate() as robot:
        running = robot.start(robot.prepare("avoid"), 1)
        assert 0.14 * 50 > 7 and len(running.advance(0.14)["tick"]) == 7 and not running.over
