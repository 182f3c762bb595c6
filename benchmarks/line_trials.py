"""Laps on a drawn track, the search for that track's best PD, and the fastest lap there can be."""

import math
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from msgspec.structs import replace

import foreflex
from foreflex.control.robot import Robot
from foreflex_sim.arenas.arena import Floor
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.tape import Course
from foreflex_sim.body import Physics
from foreflex_sim.laps import Lap
from foreflex_sim.profile import Profile, load_profile
from foreflex_sim.runtimes.compiled import compile_kernels
from foreflex_sim.world.rotors import GRAVITY_M_S2

Settings = Mapping[str, float]
SPEED = "drive.speed_m_s"
SENSES = {"floor", "wheel_speed", "battery"}
TRIAL_LAPS = 2  # one from rest, and one that is timed
SPANS = {SPEED: 2, "pd.kp": 60, "pd.kd": 12, "pd.slowing": 5, "line.accel_m_s2": 30}


def shuffled(robot: str, seed: int) -> Profile:
    """With its floor sensors wired in another order, and less the sensors that go unread."""
    profile = load_profile(robot)
    profile = profile.without(*(part.kind for part in profile.part if {*part.gives} - SENSES))
    (part,) = (part for part in profile.part if "floor" in part.gives)
    positions_m = part.table()["positions_m"]
    order = random.Random(seed).sample(positions_m, len(positions_m))
    return profile.with_keys(part.kind, positions_m=tuple(map(tuple, order)))


@contextmanager
def on_track(
    robot: str, seed: int, grip: float | None = None, physics: Physics | None = None
) -> Iterator[Robot]:
    compile_kernels()
    arena = replace(load_arena("track", seed), floor=Floor(grip=grip))
    with foreflex.simulate(arena, shuffled(robot, seed), seed, physics=physics) as simulated:
        yield simulated


def drive(
    robot: Robot,
    task: str,
    rule: str,
    count: int,
    settings: Settings | None = None,
    most_lost: float = math.inf,
) -> list[Lap]:
    """From the start and from zero weights. There are fewer laps if it stops, or loses too many."""
    assert robot.simulator
    body = robot.simulator.body
    body.place(body.starts.draw(body.start_rng))
    running = robot.start(robot.prepare(task, rule, settings=settings), 1.5 * count)
    assert running.tally.laps
    score = running.tally.laps.score
    while not running.over and len(score.done) < count:
        running.advance(max(0.5, (count - len(score.done) - 2) / 4))
        if sum(lap.lost for lap in score.laps) > most_lost:
            break
    running.close()
    return score.laps[:count]


def is_safe(laps: list[Lap], count: int, most_lost: int) -> bool:
    whole = sum(lap.whole for lap in laps)
    return whole == count and sum(lap.lost for lap in laps) <= most_lost


def best_pd(
    robot: Robot, start: Settings, fixed: Settings, tries: int, seed: int
) -> tuple[float, Settings]:
    """The shortest flying lap, and its settings, by a random climb over those in `start`."""

    def lap_s(settings: Settings) -> float:
        laps = drive(robot, "race", "pd", TRIAL_LAPS, {**fixed, **settings}, most_lost=0)
        return laps[-1].duration_s if is_safe(laps, TRIAL_LAPS, 0) else math.inf

    rng, best = random.Random(seed), dict(start)
    while (best_s := lap_s(best)) == math.inf:
        best[SPEED] = round(0.92 * best[SPEED], 3)
    step = 0.06  # in speed; it grows while it pays
    for _ in range(tries):
        spread = rng.choice((0, 0.2, 0.4)) if step >= 0.04 else rng.choice((0.2, 0.4))
        tried = {name: value * rng.lognormvariate(0, spread) for name, value in best.items()}
        tried[SPEED] = best[SPEED] * (1 + step * rng.uniform(0.3, 1.3))
        tried = {name: round(min(value, SPANS[name]), 3) for name, value in tried.items()}
        if (tried_s := lap_s(tried)) < best_s:
            best, best_s, step = tried, tried_s, min(2 * step, 0.1)
        else:
            step = max(0.8 * step, 0.02)
    return best_s, best


def confirmed_s(robot: Robot, settings: Settings, count: int) -> float:
    """The mean clean lap, once it is slow enough to lose the line at most once in `count`."""
    while not is_safe(laps := drive(robot, "race", "pd", count, settings, 1), count, 1):
        settings = {**settings, SPEED: round(0.98 * settings[SPEED], 3)}
    return float(np.mean([lap.duration_s for lap in laps[1:] if not lap.lost]))


def limit_s(robot: Robot) -> float:
    """For a point on the middle of the tape, held back only by grip and by the outer wheel."""
    assert robot.simulator
    arena, profile = robot.simulator.body.arena, robot.simulator.body.profile
    grip_m_s2 = (arena.floor.grip or profile.body.tyre_friction) * GRAVITY_M_S2
    top_m_s = float(profile.firmware_defaults()["wheels.top_speed_m_s"])
    course = Course(arena.line[0])
    count = round(course.length_m / 0.01)
    step_m = course.length_m / count
    bends = (
        np.abs(course.curvature_per_m(np.linspace(0, course.length_m - step_m, count), 0.02)) + 1e-9
    )
    squares = np.minimum((top_m_s / (1 + bends * profile.body.track_m / 2)) ** 2, grip_m_s2 / bends)
    for way in 1, -1:
        for step in range(2 * count):
            here, before = way * step % count, way * (step - 1) % count
            spare_m_s2 = math.sqrt(max(grip_m_s2**2 - (squares[before] * bends[before]) ** 2, 0))
            squares[here] = min(squares[here], squares[before] + 2 * spare_m_s2 * step_m)
    return float(np.sum(step_m / np.sqrt(squares)))
