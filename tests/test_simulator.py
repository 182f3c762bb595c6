"""The simulated body against geometry, and scoring against paths made by hand."""

import math
import random

import numpy as np
import pytest

import foreflex
from benchmarks.trials import driving_errors
from foreflex_fw.core import board
from foreflex_sim.arenas.arena import Arena, Box, Change, Cylinder, Dock
from foreflex_sim.arenas.layouts import ARENAS, DRAWN, load_arena
from foreflex_sim.arenas.starts import Starts
from foreflex_sim.body import Body
from foreflex_sim.profile import load_profile
from foreflex_sim.scoring import Attempt, Score
from tests.support.readings import PLACE

PICO = load_profile("pico")
ROOM = Arena((2, 2), Dock((0.85, 0)))


def readings_at(pose, arena=ROOM, duty=0, ticks=2):
    body = Body(arena, PICO, 1, noise=False)
    body.place(pose)
    for _ in range(ticks):
        readings = body.sense()
        body.advance(duty, duty)
    body.close()
    return readings


@pytest.mark.parametrize("robot", ["pico", "xrp"])
def test_it_drives_as_commanded_at_any_heading(robot):
    assert max(driving_errors(robot, headings=3)) < 0.03


def test_ranges_are_the_nearest_hit_in_each_cone():
    side_m = (0.5 - 0.05 * math.cos(math.radians(40))) / math.cos(math.radians(31))
    expected = [1000 * side_m, 450, 1000 * side_m]
    assert readings_at((0.5, 0, 0))[2:5] == pytest.approx(expected, abs=2)
    post = Arena((4, 4), cylinder=(Cylinder((0.4, 0), 0.1),))
    assert readings_at((0, 0, 0), post)[2:5] == pytest.approx([2000, 250, 2000], abs=2)


def test_the_beacon_is_louder_on_its_side_and_hidden_by_obstacles():
    left, right = readings_at((0, 0, -0.5))[7:9]
    assert left > right > 0
    assert readings_at((0, 0, math.pi))[7:9] == [0, 0]
    hidden = Arena((2, 2), ROOM.dock, (Box((0.4, 0), (0.1, 0.1)),))
    assert readings_at((0, 0, 0), hidden)[7:9] == [0, 0]


@pytest.mark.parametrize(("heading", "pressed"), [(0, [1, 1]), (-0.6, [1, 0]), (0.6, [0, 1])])
def test_bumpers_feel_their_side(heading, pressed):
    assert readings_at((0.94, 0.5, heading), duty=4000, ticks=20)[5:7] == pressed


def test_a_touch_from_behind_is_a_bump_though_no_bumper_feels_it():
    with foreflex.simulate(ROOM) as robot:
        robot.simulator.body.place((-0.9, 0, 0))
        setup = robot.prepare("drive", settings={"manual.speed_m_s": -0.1})
        run = robot.start(setup, 1 / 60)
        ticks = run.advance(2)
        assert len(run.close().bumps_at_s) == 1
    assert not ticks["bumper_left"].any() and not ticks["bumper_right"].any()


def test_changes_come_at_their_time():
    def changed(**change):
        arena = Arena((2, 2), ROOM.dock, change=(Change(0.1, **change),))
        return [readings_at((0, 0, -0.5), arena, ticks=ticks) for ticks in (4, 10)]

    before, after = changed(swap_receivers=True)
    assert after[7:9] == before[8:6:-1] != before[7:9]
    before, after = changed(dock_at_m=(0, 0))
    assert (before[PLACE["on_dock"]], after[PLACE["on_dock"]]) == (0, 1)
    before, after = changed(cylinder=(Cylinder((0.3, -0.16), 0.1),))
    assert after[3] < 250 < before[3]
    before, after = changed(blind="range_centre")
    assert before[3] < after[3] == board.RANGE_NOTHING
    weak = Arena((2, 2), change=(Change(0, motor_left=0.6),))
    left, right = readings_at((-0.5, 0, 0), weak, duty=8000, ticks=40)[:2]
    assert left / right == pytest.approx(0.6, abs=0.03)


def test_a_silent_sensor_stops_the_robot():
    arena = Arena((2, 2), change=(Change(1, silent="range_left"),))
    with pytest.raises(foreflex.ForeflexError, match=r"after 1\.\d+ s: a range sensor"):
        foreflex.run("avoid", arena=arena, minutes=1, log=False)


@pytest.mark.parametrize("name", [*DRAWN, *(path.stem for path in ARENAS.glob("*.toml"))])
def test_starts_are_clear_and_far_enough(name):
    for seed in range(5):
        arena = load_arena(name, seed)
        x_m, y_m, _ = Starts(arena, 0.095).draw(random.Random(seed), 0.6)
        assert all(obstacle.distance_m(x_m, y_m) > 0.14 for obstacle in arena.obstacles)
        assert not arena.dock or math.dist((x_m, y_m), arena.dock.at_m) >= 0.6


def test_no_start_is_walled_off_from_the_dock():
    split = Arena((2, 2), ROOM.dock, (Box((0, 0), (0.01, 2)),))
    assert Starts(split, 0.05).points_m[:, 0].min() > 0


@pytest.mark.parametrize("batch", [1, 7, 9000])
def test_scores_do_not_depend_on_the_batches(batch):
    ticks = np.arange(9000)
    at_m = np.column_stack((ticks / 10_000 + 0.00005, 0 * ticks + 0.1))
    touching = np.isin(ticks, [100, 101, 111, 122])  # gaps of 0.18 s, then 0.2 s
    searching = (ticks >= 50) & (ticks < 200) | (ticks >= 500) & (ticks < 600) | (ticks > 8000)
    score = Score(50, (-1, -1))
    for at in range(0, 9000, batch):
        score.add(*(c[at : at + batch] for c in (ticks, at_m, touching, searching, ticks == 200)))
    assert score.bumps_at_s == [2, 2.44] and score.contact_s == pytest.approx(0.08)
    assert score.distance_m == pytest.approx(0.8999) and score.cells_last_2min == 4
    assert score.attempts == [Attempt(1, 3, True), Attempt(10, 2, False)]


@pytest.mark.parametrize("call", [foreflex.run, foreflex.evaluate])
def test_a_mistyped_keyword_is_refused(call):
    with pytest.raises(TypeError, match="'sed'"):
        call("dock", sed=3, log=False)
