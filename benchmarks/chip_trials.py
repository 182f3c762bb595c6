"""Trials on the emulated Pico, which `benchmarks.chip` runs at length and the tests in short."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import foreflex
from foreflex.control.robot import Robot
from foreflex.records.tasks import built_in_tasks
from foreflex.records.telemetry import Columns
from foreflex_base.settings import Parameter, Value
from foreflex_build.user_files import user_files
from foreflex_fw.core import board
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body
from foreflex_sim.pins.plant import Bench, Floor, Plant
from foreflex_sim.profile import Profile, load_profile
from tests.support.emulator import STACK_BYTES, EmulatedPico, attend, firmware_files, longest_gap_s

PICO = load_profile("pico")
PICO_TASKS = [name for name, task in built_in_tasks().items() if not task.robot]
ALL_AT_ONCE = "one `set` that changes every number"
RULE_KINDS = "Correlation", "Reward"
LATE_GAP_S = 0.025  # `overruns` counts a tick that is a quarter of a period late
# So that a run of seconds reaches the dock's search.
HURRIED = {"dock.wander_min_s": 0, "dock.wander_max_s": 0.1, "battery.life_s": 10}
HURRIED |= {"battery.hungry": 0.95}
_NESTING_RULE = """
from foreflex_fw.own import {kind}, Signal

def room():
    try:
        return 1 + room()
    except RuntimeError:
        return 0

class Rule({kind}):
    in_setup = Signal("Nested calls")
    in_step = Signal("Nested calls")

    def setup(self):
        self.critic = self.weights("critic", 50)
        self.found = room()

    def step(self, *inputs):
        self.in_setup, self.in_step = self.found, room()
        return 0
"""


class Eventful(Bench):
    """A stand on which, every second, something draws near and bumps, and the beacon sweeps by."""

    steps = 0

    def step(self, left: float, right: float) -> None:
        super().step(left, right)
        self.steps += 1
        phase, readings = self.steps * self.step_us / 1e6 % 1, self.readings
        near_mm = 300 - round(350 * phase) if phase < 0.8 else board.RANGE_NOTHING
        readings["range_left_m"] = readings["range_centre_m"] = near_mm
        readings["bumper_left"] = int(0.7 < phase < 0.8)
        readings["beacon_left"] = round(8 * phase)
        readings["beacon_right"] = round(3 * phase)


@contextmanager
def booted(
    plant: Plant | None = None, rule: Path | None = None, profile: Profile = PICO
) -> Iterator[tuple[EmulatedPico, Robot]]:
    files = firmware_files(profile) | user_files(rule)
    with EmulatedPico(files, profile=profile, plant=plant) as pico, pico.connect() as robot:
        yield pico, robot


@contextmanager
def on_the_floor(
    seed: int, robot: str = "pico", arena: str = "random"
) -> Iterator[tuple[EmulatedPico, Robot]]:
    profile = load_profile(robot)
    with (
        closing(Body(load_arena(arena, seed), profile, seed)) as body,
        booted(Floor(body), profile=profile) as both,
    ):
        yield both


class Replayed(NamedTuple):
    result: foreflex.Result
    identical: bool  # on CPython: each output, and the final weights' checksum
    spare_stack_bytes: int
    ticks: Columns


def replayed(
    pico: EmulatedPico, robot: Robot, task: str, rule: str, seconds: float, **preparation: Any
) -> Replayed:
    pico.forget()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.mcap")
        setup = robot.prepare(task, rule, **preparation)
        result = robot.start(setup, seconds / 60, log=log).wait()
        identical, spare_bytes = foreflex.replay(log).identical, STACK_BYTES - pico.stack_bytes
        return Replayed(result, identical, spare_bytes, foreflex.load_log(log).columns)


def every_rule(pico: EmulatedPico, robot: Robot, task: str) -> dict[str, Replayed]:
    return {
        rule: replayed(pico, robot, task, rule, 1.5, settings=HURRIED)
        for rule in robot.tasks[task].rules
    }


def nested_calls(kind: str) -> dict[str, tuple[int, int]]:
    """For each task that takes such a rule, how deep its `setup` and its `step` can call."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        rule = Path(folder, "nesting.py")
        rule.write_text(_NESTING_RULE.format(kind=kind), "utf-8")
        with booted(Eventful(PICO), rule) as (_, robot):
            for task in PICO_TASKS:
                if rule.name in robot.tasks[task].rules:
                    run = robot.start(robot.prepare(task, rule, settings=HURRIED), 1)
                    ticks = run.advance(1.2)
                    run.close()
                    found[task] = int(ticks["rule_in_setup"][-1]), int(ticks["rule_in_step"][-1])
    return found


def request_gaps_s(pico: EmulatedPico, robot: Robot, task: str, rule: str) -> dict[str, float]:
    """The longest time between two ticks while each request is served, in one run."""
    live = [parameter for parameter in robot.parameters.values() if parameter.live]
    run = robot.start(robot.prepare(task, rule), 60)
    settings, weights = robot.settings(), robot.weights()

    of_motion = [p.name for p in live if p.name.startswith(("motor.", "wheels.", "reflex."))]
    ten = {name: 0.98 * float(settings[name]) for name in of_motion[:10]}

    def slide(name: str) -> None:
        """Ten moves a second."""
        value, began_s = settings[name], pico.now_s
        for moved in (
            (value, value) if isinstance(value, bool | int | str) else (0.99 * value, value)
        ):
            with suppress(foreflex.ForeflexError):  # at its lowest already
                robot.set({name: moved})
            attend(robot, (began_s - pico.now_s) % 0.1)

    def refused() -> None:
        with suppress(foreflex.ForeflexError):
            robot.call("prepare", task=task, rule=rule, seed=1, values={})

    requests: dict[str, Callable[[], object]] = {
        **{
            call: partial(robot.connection.call, call)
            for call in (
                "identify",
                "catalog",
                "params",
                "settings",
                "describe",
                "status",
                "weights",
                "places",
            )
        },
        "load_weights": partial(robot.load_weights, weights),
        "a refused request": refused,
        "one `set` of ten settings": partial(robot.set, ten),
        "one `set` that names every setting": partial(
            robot.set, {p.name: settings[p.name] for p in live}
        ),
        ALL_AT_ONCE: partial(robot.set, {p.name: _nudged(p, settings[p.name]) for p in live}),
        **{f"set {parameter.name}": partial(slide, parameter.name) for parameter in live},
    }
    gaps_s = {}
    for name, request in requests.items():
        del pico.ticks[:-1]
        request()
        attend(robot, 0.05)
        gaps_s[name] = longest_gap_s(pico.ticks)
    assert run.close().ended == "stopped", "the run ended early"
    return gaps_s


def _nudged(parameter: Parameter, value: Value) -> Value:
    """A number a little changed, so that all that depends on it must be worked out again."""
    if parameter.kind != "number" or parameter.min is None:
        return value
    return max(0.99 * float(value), parameter.min)


class Unplugged(NamedTuple):
    stop_s: float | None  # None if it drove on
    saved: bool
    longest_gap_s: float  # while it drove


def unplugged(pico: EmulatedPico, attended: bool) -> Unplugged:
    """Pull the cable just after a heartbeat, with telemetry on its way, and later push it in."""
    robot, before = pico.connect(), pico.files()
    run = robot.prepare("avoid").run
    robot.connection.watch(True)
    robot.call("start", run=run, ticks=10_000, attended=attended, save=True)
    attend(robot, 1.2)
    robot.connection.watch(True)
    pico.advance(0.002)
    pico.forget()
    pico.plug(False)
    pulled_s = pico.now_s - 0.002
    pico.advance(3)
    stopped_s = pico.motor_pins_high_s[-1] if pico.parts.motor_pins_low else None
    gap_s = longest_gap_s([t for t in pico.ticks if t.start_s <= (stopped_s or np.inf)])
    saved = any(".weights." in name for name, _ in pico.files().items() - before.items())
    pico.plug(True)
    with pico.connect() as robot:
        robot.stop()
    return Unplugged(stopped_s and stopped_s - pulled_s, saved, gap_s)


def cuts_while_saving(pico: EmulatedPico, every: int) -> Counter[str]:
    """Cut the power halfway through each `every`th flash write of a button run's saves.

    Counts which weights the robot then wakes with: "old", "new" or "damaged".
    """

    def press() -> None:
        pico.forced["button"] = 1
        pico.advance(0.1)
        del pico.forced["button"]

    def button_run(cut: int) -> tuple[bytes, bytes]:
        """The weights before it, and as it ends."""
        with pico.connect() as robot:
            old = robot.weights().data
            press()
            pico.wait_for(lambda: not pico.parts.motor_pins_low)
            pico.advance(1.2)
            robot.freeze()
            new = robot.weights().data
            pico.cut_power_in_write(cut)
            press()
            pico.advance(1)
        assert new != old, "it learned nothing"
        return old, new

    button_run(cut=0)
    outcomes: Counter[str] = Counter()
    for cut in *range(1, pico.flash_writes, every), pico.flash_writes:
        pico.power_cycle()
        old, new = button_run(cut)
        with pico.connect() as robot:
            woken = None if robot.status()["fault"] else robot.weights().data
        outcomes["old" if woken == old else "new" if woken == new else "damaged"] += 1
    return outcomes
