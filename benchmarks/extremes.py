"""The firmware on hostile readings, with each parameter at each end of its range, on ARMv6-M."""

import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from benchmarks.table import Plan, Row, main
from foreflex.link.frames import encode
from foreflex.records.tasks import built_in_tasks
from foreflex_fw.behaviours import racing
from foreflex_fw.behaviours.following import Following
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core import board
from foreflex_fw.core.catalog import parameters
from foreflex_fw.core.declarations import ParamRow
from foreflex_fw.core.gate import FAULT
from foreflex_fw.kernels import WEIGHT_MAX
from foreflex_fw.link import frames
from foreflex_sim.image import about
from foreflex_sim.profile import Profile, load_profile, profile_defaults
from tests.support.armv6m import shadowed
from tests.support.readings import ABOUT_EQUIPPED, EQUIPPED

PARAMS = parameters()
RUNS = [
    (task, rule)
    for task, t in built_in_tasks().items()
    for rule in t.rules
    if t.rules[rule] != "agent"
]
# So that a few hundred ticks roam, search, dock and go flat.
HURRIED = {
    "battery.life_s": 10_000_000,
    "battery.hungry": 950_000,
    "battery.charge_s": 1_000_000,
    "dock.wander_min_s": 0,
    "dock.wander_max_s": 200_000,
    "seek.look_s": 100_000,
}


STOCK_ROBOTS = "xrp-kit", "3pi", "3pi-hyper", "car", "research"
HOSTILE: dict[str, tuple[int, ...]] = {  # raw readings, by sense
    "wheel_speed": (0, 1, -1, 40, 32767, -32768),  # counts in a tick
    "ranges": (0, 1, 600, 1100, board.RANGE_NOTHING, board.RANGE_INVALID),
    "contact": (0, 0, 0, 1),
    "beacon": (0, 0, 1, board.BEACON_MAX),
    "dock": (0, 0, 0, 0, 0, 1),
    "battery": (0, 1, 4800, 32767),
    "button": (0,),
    "floor": (0, 100, 1000, 1000, 2**29, -1),
    "gyro": (0, 0, 1, 40_100, -40_100),  # the LSM6DSO's full scale, and a little more
    "acceleration": (0, 0, 1, 78_500, -78_500),
}


def ends(param: ParamRow) -> tuple[Any, ...]:
    return (False, True) if param.kind == "flag" else tuple(param.span)


def hostile_readings(rng: random.Random, profile: Profile) -> Iterator[list[int]]:
    """Each reading holds an end of its range, or any value in it, for a few ticks."""
    senses = [reading.sense for reading in profile.readings()]
    held, readings = [0] * len(senses), [0] * len(senses)
    while True:
        for place, sense in enumerate(senses):
            if rng.random() < 0.15:
                values = HOSTILE[sense]
                held[place] = rng.choice((*values, rng.randint(min(values), max(values))))
            counted = (readings[place] + held[place]) & 0xFFFF
            readings[place] = counted if sense == "wheel_speed" else held[place]
        yield readings


def _hurry(task: Following) -> None:
    """Skip the sweep, and take the course that is in the weights as known."""
    task.legs, task.view.samples = [(0, 0, 2)], 1
    for at in range(task.view.n):
        task.view.span[at] = 1000
    if isinstance(racer := task.loop, racing.Racer):
        racer.shown[racing.STAGE] = racing.RACING
        racer.bars = -1


def abuse(
    task: str, rule: str, values: dict[str, Any], seed: int, ticks: int, profile: Profile = EQUIPPED
) -> Counter[str]:
    """Run from weights at their limits. It raises on any wrap. Returns the kernels' call counts."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, shadowed() as calls:
        lockstep = Lockstep(profile_defaults(profile), folder, about(profile))
        robot = lockstep.robot
        robot.prepare(task, rule, seed, HURRIED | values, None)
        for _, block in robot.brain.context.weights.blocks:
            for place in range(len(block) * (seed % 2)):
                block[place] = rng.choice((-WEIGHT_MAX, WEIGHT_MAX))
        if isinstance(robot.brain.task, Following):
            _hurry(robot.brain.task)
        robot.start(ticks, None, False)
        lockstep.serve(encode(frames.HELLO, 1) + encode(frames.BEAT, 1))
        for _, readings in zip(range(ticks), hostile_readings(rng, profile), strict=False):
            for place, value in enumerate(readings):
                lockstep.board.readings[place] = value
            # The gate would soon stop such a robot, and the arithmetic would go untried.
            robot.gate.low_ticks = robot.brain.wheels.stalled_ticks = 0
            robot.gate.most_opposed = ticks
            robot.tick()
            lockstep.take()
            if robot.gate.reason == FAULT:
                raise AssertionError(f"{task} by {rule} with {values}: {robot.fault!r}")
    return calls


def corner(seed: int) -> dict[str, Any]:
    """Every parameter at one end or the other."""
    rng = random.Random(seed)
    return {name: rng.choice(ends(param)) for name, param in PARAMS.items()} | {
        "learn.frozen": False,
        "constant.action": 0,  # a larger one may be no action of the task
    }


def one_at_a_time(plan: Plan) -> Iterator[Row]:
    cases = [{name: end} for name, param in PARAMS.items() for end in ends(param)]
    calls: Counter[str] = Counter()
    for seed, values in enumerate(cases):
        (name,) = values
        for task, rule in _users_of(name):
            calls += abuse(task, rule, values, seed, 80)
    measured = f"{len(cases)} settings, {calls.total():,} kernel calls, no difference"
    yield Row("each parameter at each end of its range", measured, "no wrap", True)


def all_together(plan: Plan) -> Iterator[Row]:
    calls: Counter[str] = Counter()
    for seed in plan.seeds:
        for task, rule in RUNS:
            calls += abuse(task, rule, corner(seed), seed, 60)
    measured = f"{len(plan.seeds) * len(RUNS)} runs, {calls.total():,} kernel calls, no difference"
    yield Row("all parameters at random ends, every task and rule", measured, "no wrap", True)


def stock_robots(plan: Plan) -> Iterator[Row]:
    """They have other senses, and so other reflexes. Odd seeds keep the profile's settings."""
    for name in STOCK_ROBOTS:
        profile, calls = load_profile(name), Counter[str]()
        senses = {reading.sense for reading in profile.readings()}
        tasks = [task for task in built_in_tasks().values() if {*task.needs} <= senses]
        runs = [(task.name, task.default_rule) for task in tasks]
        if len(profile.readings("floor")) < 3:
            runs = [run for run in runs if run != ("race", "ilc")]  # it would be refused
        for seed in plan.seeds:
            for task, rule in runs:
                calls += abuse(task, rule, {} if seed % 2 else corner(seed), seed, 100, profile)
        measured = f"{len(plan.seeds) * len(runs)} runs, {calls.total():,} kernel calls"
        yield Row(f"each task of {name}", f"{measured}, no difference", "no wrap", True)


def _users_of(name: str) -> list[tuple[str, str]]:
    """One run for each task in which the parameter is read, with the first rule that reads it."""
    found: dict[str, str] = {}
    for task, rule in RUNS:
        if name in _read_by(task, rule) or not PARAMS[name].live:
            found.setdefault(task, rule)
    return list(found.items())


@cache
def _read_by(task: str, rule: str) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        robot = Lockstep({}, folder, ABOUT_EQUIPPED).robot
        robot.prepare(task, rule, 0, {}, None)
    return set(robot.brain.context.settings.readers)


if __name__ == "__main__":
    main(__doc__, {"each": one_at_a_time, "all": all_together, "robots": stock_robots}, seeds=10)
