"""Looking inside a run gives what the robot really did."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foreflex
from foreflex.records.setup import meanings
from foreflex.why.course import learned_course
from foreflex.why.events import peaks
from foreflex.why.explain import explain
from foreflex.why.insight import Insight
from foreflex.why.policy import choice
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.tape import Course

EXAMPLES = Path(__file__).parents[1] / "examples"
MIRRORED = {"learn.wiring": "mirrored"}


def logged(folder, task, rule, minutes, **options):
    return foreflex.run(task, rule, minutes=minutes, log=folder / "run.mcap", **options)


def test_icos_weights_are_the_integral_of_the_product(tmp_path):
    result = logged(tmp_path, "avoid", "ico", 0.4, settings=MIRRORED | {"ico.rate": 0.1})
    why = explain(result.log)
    (trace,) = why.traces
    for name in trace.learner.predictors:
        integral = np.cumsum(trace.columns[f"product_{name}"]) / 50
        assert trace.columns[f"weight_{name}"] == pytest.approx(0.1 * 5 * integral, abs=2e-4)
    assert trace.columns["weight_ahead"][-1] + trace.columns["weight_flank"][-1] > 0.01
    assert 0 < trace.events_s[0] - result.bumps_at_s[0] < 0.3
    assert why.weights == result.weights and not why.lost and not why.policy
    assert list(why.labels["avoid.ico"].groups) == ["flank", "ahead", "reflex"]

    early = explain(result.log, from_s=1, to_s=result.bumps_at_s[0] - 0.1)
    assert early.traces[0].columns["time_s"][0] == 1 and not early.traces[0].events_s
    assert not any(early.weights.blocks["avoid.ico"])


@pytest.mark.parametrize("rule", ["actor-critic", "q", "dqn"])
def test_the_policy_is_what_the_frozen_robot_does(tmp_path, rule):
    quick = {"dock.wander_min_s": 0, "dock.wander_max_s": 1}
    taught = foreflex.run("dock", rule, minutes=0.4, arena="empty", settings=quick, log=False)
    greedy = quick | {"explore.epsilon": 0, "dqn.epsilon": 0}
    options = {"weights": taught.weights, "freeze": True, "settings": greedy, "arena": "empty"}
    log = logged(tmp_path, "dock", rule, 0.1, **options).log
    why = explain(log)
    chooser, beneath = why.traces
    assert (chooser.learner.kind, beneath.learner.kind) == ("reward", "correlation")
    assert why.policy.chance.sum(axis=2) == pytest.approx(1, abs=1e-3)
    assert np.ptp(why.policy.value) > 0.01

    columns, checked = chooser.columns, 0
    with Insight(foreflex.load_log(log).setup) as insight:
        for row in np.flatnonzero(columns["deciding"])[1::40]:
            seen = {name: columns[f"seen_{name}"][row] for name in chooser.learner.observed}
            chances, value = choice(insight.chooser(why.weights), seen)
            assert chances[int(columns["action"][row])] > 0
            checked += value == columns["value"][row]
    assert checked >= 2


def test_users_rules_are_explained_from_their_files_alone(tmp_path):
    result = logged(tmp_path, "avoid", EXAMPLES / "one_step_q.py", 0.2)
    with pytest.raises(foreflex.ForeflexError, match="give that file as --rule"):
        explain(result.log)
    why = explain(result.log, EXAMPLES / "one_step_q.py")
    assert why.policy.sampled and why.policy.chance.sum(axis=2) == pytest.approx(1)
    assert not why.lost and why.weights == result.weights


def test_a_gap_or_a_foreign_output_ends_the_traces():
    with foreflex.simulate() as robot:
        setup = robot.prepare("avoid")
        run = robot.start(setup, 1)
        first, second = run.advance(0.2), run.advance(0.2)
    with Insight(setup) as insight:
        assert insight.follow(second) is None and "missing" in insight.lost
    with Insight(setup) as insight:
        assert insight.follow(first)
        assert insight.follow(second | {"odometry_x_m": second["odometry_x_m"] + 1}) is None
        assert "from 0.2 s" in insight.lost


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 4), max_size=30))
def test_peaks(sizes):
    wanted = [
        at
        for at, size in enumerate(sizes)
        if size > max([1, *sizes[max(at - 4, 0) : at]]) and size == max(sizes[at : at + 5])
    ]
    assert peaks(np.array(sizes, float), 2, 1) == wanted


def test_only_a_list_of_values_has_meanings():
    assert meanings("0 stops, 1 goes, slowly, 2 turns") == {
        0: "stops",
        1: "goes, slowly",
        2: "turns",
    }
    assert not meanings("0 while running, else why not") and not meanings("1 on the dock")


def test_on_a_line_the_weights_move_only_while_the_product_does(tmp_path):
    (trace,) = explain(logged(tmp_path, "line", "ico", 0.15).log).traces
    columns, names = trace.columns, trace.learner.predictors
    moved = np.diff([columns[f"weight_{name}"] for name in names]).any(axis=0)
    fading = (columns["reflex"] * columns["slope"] < 0)[1:]
    assert moved.any() and fading.any() and not trace.learner.salience(columns)[1:][fading].any()
    assert trace.learner.salience(columns)[1:][moved].all()


def test_a_learned_course_has_the_length_and_the_turn_of_its_track():
    result = foreflex.run("race", minutes=0.5, arena="oval", log=False)
    course, track = learned_course(result.weights), Course(load_arena("oval", 1).line[0])
    assert course.along_m[-1] == pytest.approx(track.length_m, rel=0.05)
    assert abs(course.surveyed_per_m.sum() * course.along_m[1]) == pytest.approx(6.28, rel=0.05)
    assert learned_course(foreflex.run("avoid", minutes=0.01, log=False).weights) is None
