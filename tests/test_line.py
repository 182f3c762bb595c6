"""Following a line, and racing on it."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

import foreflex
from benchmarks.line_trials import drive, on_track
from foreflex.control.run import RunFailed
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import Arena, Change, Floor, Line
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.laps import LapScore
from tests.support.rigs import needs_micropython

OVAL = load_arena("oval", 1)
SQUARE = Line(((0, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4), (-0.4, -0.4)), closed=True)


def run(task, arena, seconds, rule=None, **more):
    return foreflex.run(task, rule, arena=arena, minutes=seconds / 60, log=False, **more)


def raced(arena, seconds, weights=None):
    with foreflex.simulate(arena, "3pi") as robot:
        running = robot.start(robot.prepare("race", weights=weights), seconds / 60)
        ticks = running.advance(seconds + 1)
        return running.wait(), ticks


@pytest.fixture(scope="module")
def learned():
    return raced(OVAL, 45)[0]


def test_laps_are_timed_and_measured_from_the_rows_true_place():
    circle = np.exp(1j * np.linspace(0, math.tau, 500, endpoint=False))
    line = Line(tuple(zip(circle.real, circle.imag, strict=True)), closed=True)
    ticks = np.arange(1000)
    row = np.where((ticks > 900) & (ticks < 950), 1.1, 1.004) * np.exp(
        1j * math.tau * ticks / 399.9
    )
    score = LapScore(100)
    for part in np.array_split(ticks, 7):
        score.add(part, row[part], np.where(part % 100 > 90, -0.8, 0.05), line)
    figures = [(lap.duration_s, lap.reflex_events, lap.lost, lap.whole) for lap in score.laps]
    assert figures == [(4, 4, False, True), (4, 4, False, True), (1.99, 2, True, False)]
    assert score.laps[1].rms_error_m == pytest.approx(0.004, abs=0.0001)


@pytest.mark.parametrize("robot", ["3pi", "xrp-kit", "research"])
def test_ico_silences_the_reflex_whatever_the_order_of_the_sensors(robot):
    with on_track(robot, 2) as simulated:
        (alone,) = drive(simulated, "line", "reflex", 1)
        last = drive(simulated, "line", "ico", 4)[-1]
    assert last.reflex_events <= alone.reflex_events / 10 and not last.lost
    assert last.rms_error_m < min(0.006, 0.4 * alone.rms_error_m)


@pytest.mark.parametrize(
    "arena",
    [
        replace(OVAL, line=(replace(OVAL.line[0], darkness=0.2),), floor=Floor(darkness=0.8)),
        replace(OVAL, line=(replace(OVAL.line[0], darkness=0.6),), floor=Floor(darkness=0.35)),
        replace(OVAL, line=(replace(OVAL.line[0], width_m=0.03),)),
        "gaps",
        "eight",
    ],
    ids=["light on dark", "grey on grey", "wide", "gaps", "crossing"],
)
def test_it_gets_round(arena):
    laps = run("line", arena, 14, "pd").laps
    assert laps and not any(lap.lost for lap in laps)


@pytest.mark.parametrize(("robot", "rule"), [("3pi", "ico"), ("3pi", "pd"), ("research", "ico")])
def test_it_finds_its_way_round_square_corners(robot, rule):
    assert run("line", Arena((2, 2), line=(SQUARE,)), 25, rule, robot=robot).laps[0].whole


@pytest.mark.parametrize("robot", ["3pi", "xrp-beta", "car"])
def test_where_the_tape_ends_it_searches_and_stops(robot):
    arena = Arena((3, 3), line=(Line(((-0.6, 0), (0, 0))),))
    with pytest.raises(RunFailed, match="lost the line") as failure:
        run("line", arena, 30, robot=robot)
    assert failure.value.result.distance_m < 1.2


@pytest.mark.parametrize("darkness", [0.15, 0.9])
def test_it_stops_when_the_tape_is_gone_or_all_is_tape(darkness):
    mat = [Line(((-1, y_m), (1, y_m)), width_m=0.1, darkness=darkness) for y_m in (-0.35, -0.25)]
    arena = replace(OVAL, change=(Change(2.2, line=tuple(mat)),))
    with pytest.raises(RunFailed, match="lost the line") as failure:
        run("line", arena, 30, "pd")
    assert failure.value.result.distance_m < 0.9


def test_it_does_not_set_off_without_a_line():
    unseen = replace(OVAL, line=(replace(OVAL.line[0], darkness=OVAL.floor.darkness),))
    with pytest.raises(RunFailed, match="found no line") as failure:
        run("line", unseen, 30)
    assert failure.value.result.distance_m < 0.02


@pytest.mark.parametrize(
    ("task", "where", "words"),
    [
        ("line", {"robot": "pico"}, "needs the sense floor"),
        ("line", {"arena": "empty"}, "needs tape"),
        ("race", {"robot": "xrp-kit"}, "three floor sensors"),
        ("race", {"robot": "car"}, "wheel_speed"),
    ],
)
def test_what_is_missing_is_named(task, where, words):
    with pytest.raises(ForeflexError, match=words):
        foreflex.run(task, log=False, **where)


def test_a_race_gets_faster_and_learns_the_ovals_bends(learned):
    times_s = [lap.duration_s for lap in learned.laps]
    assert times_s[-1] < 0.85 * times_s[2] < 0.5 * times_s[1]
    assert not any(lap.lost for lap in learned.laps)
    blocks = learned.weights.blocks
    assert 10 * blocks["race.ilc.lap"][0] == pytest.approx(3.5, rel=0.02)
    assert sum(blocks["race.ilc.steering"]) == pytest.approx(math.tau, rel=0.1)


def test_saved_weights_race_from_the_second_lap(learned):
    again, ticks = raced(OVAL, 13, learned.weights)
    assert again.laps[1].duration_s < 1.1 * learned.laps[-1].duration_s
    assert not ticks["race_courses"].any()


@pytest.mark.parametrize("other", ["backwards", "eight"])
def test_another_track_is_noticed_and_learned_anew(learned, other):
    start, *rest = OVAL.line[0].points_m
    backwards = replace(OVAL, line=(replace(OVAL.line[0], points_m=(start, *rest[::-1])),))
    result, ticks = raced(backwards if other == "backwards" else other, 36, learned.weights)
    assert ticks["race_courses"][ticks["race_stage"] == 2].min() == ticks["race_courses"][-1] == 1
    assert ticks["race_stage"][-1] == 2 and not any(lap.lost for lap in result.laps)


def test_frozen_weights_stay_as_they_are(learned):
    for task, weights in ("race", learned.weights), ("line", run("line", OVAL, 8).weights):
        assert run(task, OVAL, 12, weights=weights, freeze=True).weights_crc32 == weights.crc32


@needs_micropython
@pytest.mark.parametrize(("task", "seconds"), [("line", 6), ("race", 24)])
def test_the_same_bits_with_the_heap_locked_and_in_a_replay(tmp_path, task, seconds):
    log = tmp_path / "run.mcap"
    locked = foreflex.run(task, arena=OVAL, minutes=seconds / 60, runtime="micropython", log=log)
    assert any(map(any, locked.weights.blocks.values())) and foreflex.replay(log).identical
