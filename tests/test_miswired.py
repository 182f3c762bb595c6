"""A robot with crossed wires or dead sensors neither runs away nor pushes on a wall."""

import numpy as np
import pytest
from msgspec.structs import replace

import foreflex
from benchmarks.planted import built
from foreflex_sim.arenas.arena import Change
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import load_profile
from tests.support.rigs import needs_micropython

NO_BUMPERS = Change(0, blind="bumper_left"), Change(0, blind="bumper_right")


def ended(name, faults, **settings):
    with built(load_profile(name), faults) as (_, robot):
        run = robot.start(robot.prepare("avoid", "ico", settings=settings), 0.1)
        run.advance(7)
        return run.close()


@needs_micropython
@pytest.mark.parametrize(
    ("name", "faults", "named", "settings"),
    [
        ("pico", ["left encoder reversed"], "left wheel", {}),
        ("pico", ["right motor reversed"], "right wheel", {"drive.speed_m_s": 0.05}),
        ("pico", ["left motor reversed"], "left wheel", {"reflex.stall_s": 0.1}),
        ("xrp", ["left encoder reversed", "right encoder reversed"], "both wheels", {}),
    ],
)
def test_a_reversed_wheel_is_named_within_a_second(name, faults, named, settings):
    result = ended(name, faults, **settings)
    assert (result.ended, result.robot_s < 1) == (f"{named} reversed", True)


@needs_micropython
@pytest.mark.parametrize("fault", ["encoders swapped", "motors swapped"])
def test_crossed_sides_stop_it_too(fault):
    result = ended("pico", [fault])
    assert "reversed" in result.ended and result.robot_s < 3


@needs_micropython
def test_a_dead_encoder_stops_it_however_slowly_it_is_meant_to_go():
    slow = {"drive.speed_m_s": 0.035, "wander.turn_rad_s": 0, "wheels.ki_per_s": 50}
    assert ended("pico", ["left encoder dead"], **slow).ended == "stalled"


@pytest.mark.parametrize("arena", ["empty", "posts"])  # posts hide between the sensors' cones
@pytest.mark.parametrize("robot", ["pico", "xrp"])
@pytest.mark.parametrize("rule", ["ico", "reflex"])
def test_with_dead_bumpers_it_frees_itself(arena, robot, rule):
    with foreflex.simulate(replace(load_arena(arena, 0), change=NO_BUMPERS), robot, 7) as simulated:
        run = simulated.start(simulated.prepare("avoid", rule, seed=7), 2)
        seen = run.advance(121)
    edges = np.flatnonzero(np.diff(seen["truth_touching"], prepend=0, append=0))
    longest_s = max(edges[1::2] - edges[::2]) / 50
    assert run.result.ended == "finished" and longest_s < 8 and run.result.distance_m > 12
