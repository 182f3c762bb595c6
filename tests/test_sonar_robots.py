"""Robots with one sonar and no bumper: the reflex that they feel, the weave, and learning."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

import foreflex
from benchmarks.sonar import life, room
from foreflex_sim.arenas.arena import Arena, Box, Dock
from foreflex_sim.profile import load_profile
from tests.support.rigs import needs_micropython

ROOM = Arena((3, 3))
HALL = Arena((10, 10))
STRAIGHT = {"weave.swing_rad": 0, "wander.turn_rad_s": 0}
NUMB = STRAIGHT | {"reflex.slip_rad_s": 10, "reflex.jolt_m_s2": 80, "reflex.stall_s": 1.5}
NUMB |= {"reflex.near_m": 0, "reflex.still_m": 10}


def roam(robot, arena, pose, seconds, settings):
    with foreflex.simulate(arena, robot) as simulated:
        simulated.simulator.body.place(pose)
        running = simulated.start(simulated.prepare("avoid", "reflex", settings=settings), 1)
        ticks = running.advance(seconds)
        running.close()
    return ticks


def first(flags):
    return int(np.argmax(flags)) if flags.any() else math.inf


def ticks_to_react(ticks):
    touched = first(ticks["truth_touching"] > 0)
    assert touched < 100
    return first(ticks["speed_m_s"] < 0) - touched


@pytest.mark.parametrize(("slip_rad_s", "felt"), [(0.25, True), (10, False)])
def test_the_gyro_tells_of_a_wall_that_stops_a_turn_and_of_its_side(slip_rad_s, felt):
    settings = NUMB | {
        "weave.swing_rad": 1.05,
        "weave.period_s": 2,
        "reflex.slip_rad_s": slip_rad_s,
    }
    ticks = roam("xrp-kit", ROOM, (1.3, 0, 0), 1, settings | {"reflex.touch_m": 0})
    assert (0 <= ticks_to_react(ticks) <= 15) == felt
    assert (ticks["reflex"].max() > 0.5) == felt


@pytest.mark.parametrize(("jolt_m_s2", "felt"), [(3, True), (80, False)])
def test_a_jolt_tells_of_an_unheard_wall(jolt_m_s2, felt):
    settings = NUMB | {"reflex.jolt_m_s2": jolt_m_s2}
    ticks = roam("xrp-kit", ROOM, (1.2, 0, math.radians(40)), 2.5, settings)
    assert (0 <= ticks_to_react(ticks) <= 3) == felt


@pytest.mark.parametrize("robot", ["xrp-kit", "car"])
def test_too_near_is_a_bump_without_a_touch(robot):
    ticks = roam(robot, ROOM, (1.1, 0, 0), 2.5, NUMB | {"reflex.near_m": 0.12})
    assert (ticks["speed_m_s"] < 0).any() and not ticks["truth_touching"].any()


@pytest.mark.parametrize(("still_m", "backs"), [(0.4, True), (10, False)])
def test_the_car_backs_off_when_its_view_stands_still(still_m, backs):
    arena = replace(ROOM, box=(Box((0.5, 0), (0.2, 1)),))
    settings = NUMB | {"reflex.touch_m": 0, "reflex.still_m": still_m}
    assert (roam("car", arena, (0.2, 0, 0), 5, settings)["speed_m_s"] < 0).any() == backs


@pytest.mark.parametrize("robot", ["xrp-kit", "car"])
def test_nothing_is_felt_on_open_floor(robot):
    assert (roam(robot, HALL, (0, 0, 0), 10, {})["speed_m_s"] > 0).all()


@pytest.mark.parametrize(("seconds", "stops"), [(0.45, False), (0.7, True)])
def test_a_sound_wheel_may_be_dragged_back_for_a_moment(seconds, stops):
    with foreflex.simulate(HALL, "xrp-kit") as simulated:
        setup = simulated.prepare("drive", settings={"manual.speed_m_s": 0.2})
        running, gains = simulated.start(setup, 1), simulated.simulator.body.motors.gains
        for span_s in 1, seconds, 1:
            running.advance(span_s)
            gains[0] = -gains[0]
        assert running.over == stops


def test_missed_echoes_do_not_hide_that_the_car_is_stuck():
    arena = replace(ROOM, box=(Box((0.5, 0), (0.2, 1)),))
    car = load_profile("car").with_keys("servo-sonar", invalid_share=0.3)
    settings = NUMB | {"reflex.touch_m": 0, "reflex.still_m": 0.4}
    assert (roam(car, arena, (0.2, 0, 0), 5, settings)["speed_m_s"] < 0).any()


def backing_ticks(searching, settings):
    """In the first reflex, as it drives at a wall with no beacon to hear."""
    settings = STRAIGHT | settings | {"dock.once": searching, "seek.turn_rad_s": 0}
    arena = Arena((10, 10), Dock((-4.85, 0)))
    with foreflex.simulate(arena, "xrp-kit") as simulated:
        simulated.simulator.body.place((4.6, 0, 0))
        running = simulated.start(simulated.prepare("dock", "constant", settings=settings), 1)
        ticks = running.advance(3)
        running.close()
    after = slice(first(ticks["speed_m_s"] < 0), None)
    return first(ticks["speed_m_s"][after] > 0), ticks["action"][after]


def test_it_is_bolder_only_in_a_search():
    usual, _ = backing_ticks(False, {"seek.caution": 0.5})
    assert backing_ticks(True, {"seek.caution": 1})[0] == usual
    assert backing_ticks(True, {"seek.caution": 0.5})[0] == usual // 2


def test_the_learner_stands_aside_for_a_detour():
    turning = {"constant.action": 0, "seek.memory_s": 20}
    turning |= {"seek.caution": 1, "reflex.hold_s": 0.8}  # so that one reflex turns it clear
    ticks, actions = backing_ticks(True, turning | {"seek.detour_s": 0.4})
    assert first(actions[2:] == 0) + 2 == pytest.approx(ticks + 20, abs=3)


def test_the_weave_swings_about_a_straight_course():
    ticks = roam("xrp-kit", HALL, (0, 0, 0), 8, {"wander.turn_rad_s": 0, "weave.period_s": 2})
    heading_rad = ticks["truth_heading_rad"][-100:]
    assert np.ptp(heading_rad) / 2 == pytest.approx(0.98, abs=0.2)
    assert abs(heading_rad.mean()) < 0.3


@pytest.mark.parametrize("robot", ["xrp-kit", "car"])
def test_it_learns_to_avoid(robot):
    learned, reflex = (life(robot, rule, 4, 4) for rule in ("ico", "reflex"))
    assert 2 * learned.contacts < reflex.contacts
    assert learned.cells > 0.7 * reflex.cells and not learned.stuck


def test_a_summary_does_not_claim_that_a_robot_without_encoders_stood_still():
    result = foreflex.run("avoid", robot="car", minutes=0.05, log=False)
    assert result.summary()["distance"].endswith(" m")
    assert replace(result, distance_m=0).summary()["distance"] == "none measured"


@needs_micropython
@pytest.mark.parametrize("robot", ["xrp-kit", "car"])
def test_micropython_learns_the_same_with_its_heap_locked(robot):
    given = {"robot": robot, "arena": room(4), "minutes": 0.5, "seed": 4, "log": False}
    one, other = (foreflex.run("avoid", runtime=r, **given) for r in ("cpython", "micropython"))
    assert any(one.weights.blocks["blank-avoid.ico"]) and one.weights_crc32 == other.weights_crc32
