"""Each robot as it is sold: flashed, tested, run and stopped, on the pin models and the emulator.

For `chip`, run `python -m tests.support.emulator` first. It has the RP2040 only.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import foreflex
from benchmarks.planted import Builder
from benchmarks.table import Plan, Row, main
from foreflex.control.robot import Robot
from foreflex.device.selftest import selftest
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body
from foreflex_sim.image import robot_image
from foreflex_sim.pins.plant import Floor, Plant
from foreflex_sim.pins.rig import Rig, SteppedStream
from foreflex_sim.profile import Profile, load_profile
from tests.support.emulator import EmulatedPico, firmware_files

ROBOTS = "xrp-kit", "xrp-beta", "3pi", "3pi-turtle", "3pi-hyper", "car"
RUN_S = 4
# The longest that each may take, as docs/boards.md promises.
PROMISED_S = {
    "stop": 0.02,
    "button": 0.04,
    "host silent": 0.5,
    "stale sensor": 0.34,
    "low battery": 0.24,
    "Ctrl-C": 0.02,
    "hang": 1,
}
HANGS = b"""
import time
from foreflex_fw.boards.realtime import Rp2Board
sound, calls = Rp2Board.drive, [0]
def drive(self, left, right):
    calls[0] += 1
    sound(self, left, right)
    if calls[0] == 15:
        time.sleep_ms(99_000)
Rp2Board.drive = drive
"""
Booted = Callable[..., Any]  # either of the next two


@contextmanager
def on_pins(
    profile: Profile, plant: Plant | None = None, main_py: bytes = b"", flashes: bool = False
) -> Iterator[tuple[Any, Robot]]:
    with tempfile.TemporaryDirectory() as folder, Rig(profile, Path(folder), plant=plant) as rig:
        if flashes:
            rig.mcu.flash_write_s = 0
            with rig.running():
                foreflex.flash(rig.port, profile.name)
        else:
            rig.install_firmware()
            rig.install({"main.py": main_py} if main_py else {})
            rig.advance(1)
        with Robot(SteppedStream(rig, rig.port), "rig") as robot:
            yield rig, robot


@contextmanager
def on_chip(
    profile: Profile, plant: Plant | None = None, main_py: bytes = b"", flashes: bool = False
) -> Iterator[tuple[Any, Robot]]:
    files = firmware_files(profile) | ({"main.py": main_py} if main_py else {})
    with EmulatedPico(files, profile=profile, plant=plant) as pico, pico.connect() as robot:
        yield pico, robot


def stop_times_s(board: Any, robot: Robot, causes: list[str]) -> dict[str, float]:
    """From each cause until the motors' pins are low."""
    dead = next(
        f for f in ("sonar dead", "imu dead") if any(f in p.faults() for p in board.profile.part)
    )
    acts: dict[str, Callable[[], object]] = {
        "stop": lambda: robot.call("stop"),
        "button": lambda: board.forced.update(button=1),
        "stale sensor": lambda: board.parts.break_(dead),
        "low battery": lambda: board.forced.update(battery_v=3900),
        "Ctrl-C": lambda: robot.connection.stream.write(b"\x03"),
        "host silent": lambda: robot.connection.watch(True),  # and then no more
        "hang": lambda: None,
    }
    times_s = {}
    for cause in causes:
        duties = {"manual.duty_left": 0.3, "manual.duty_right": 0.3, "button.starts": False}
        setup = robot.prepare("drive", "open-loop", settings=duties)
        robot.call("start", run=setup.run, ticks=10_000, attended=cause == "host silent")
        board.advance(0.25)
        assert len(board.motor_pins_high_s) % 2 and min(board.plant.speeds_rad_s) > 1, cause
        began_s, changes = board.now_s, len(board.motor_pins_high_s)
        acts[cause]()
        while len(board.motor_pins_high_s) == changes and board.now_s < began_s + 2:
            board.advance(0.01)
        board.forced.clear()
        board.faults.clear()
        board.advance(0.25)
        stops_s = board.motor_pins_high_s[changes:]
        times_s[cause] = stops_s[0] - began_s if len(stops_s) == 1 else np.inf
        if cause == "host silent":
            robot.connection.watch(False)
    return times_s


def bench_rows(booted: Booted, name: str) -> Iterator[Row]:
    profile = load_profile(name)
    causes = [c for c in PROMISED_S if c != "low battery" or profile.readings("battery")]
    with booted(profile, flashes=True) as (board, robot):
        still = not board.motor_pins_high_s
        yield Row(f"{name}: no wheel turns at boot", str(still), "True", still)
        found = selftest(robot, Builder(board)).findings
        wrong = [str(f) for f in found if f.verdict != "ok" and f.part != "motors"]
        yield Row(f"{name}: self-test", "; ".join(wrong) or "passed", "passed", not wrong)
        times_s = stop_times_s(board, robot, causes[:-1])
    with booted(profile, main_py=HANGS + robot_image(profile)["main.py"]) as (board, robot):
        times_s |= stop_times_s(board, robot, causes[-1:])
    kept = all(times_s[cause] <= PROMISED_S[cause] for cause in causes)
    measured = ", ".join(f"{cause} {1000 * s:.0f}" for cause, s in times_s.items())
    yield Row(f"{name}: ms to stop", measured, "as promised", kept)


def run_row(booted: Booted, name: str, seed: int) -> Row:
    profile = load_profile(name)
    task, arena = ("avoid", "open") if profile.readings("ranges") else ("line", "oval")
    body = Body(load_arena(arena, seed), profile, seed)
    with booted(profile, Floor(body)) as (board, robot), tempfile.TemporaryDirectory() as folder:
        setup = robot.prepare(task, seed=seed)
        result = robot.start(setup, RUN_S / 60, log=Path(folder, "run.mcap")).wait()
        same = foreflex.replay(result.log).identical
        ticks_ms = 1000 * foreflex.load_log(result.log)["loop_s"]
    path_m = np.array(board.plant.truth)[:, :2]
    driven_m = np.hypot(*np.diff(path_m, axis=0).T).sum()
    measured = f"{result.ended}, {driven_m:.2f} m, replay {'identical' if same else 'differs'}"
    if booted is on_chip:
        measured += f", tick median {np.median(ticks_ms):.2f} ms, worst {ticks_ms.max():.2f}"
    sound = same and result.ended == "finished" and driven_m > 0.2
    return Row(f"{name}: `{task}` for {RUN_S} s", measured, "runs, and replays", bool(sound))


def rows(booted: Booted, names: list[str], plan: Plan) -> Iterator[Row]:
    for name in names:
        yield from bench_rows(booted, name)
        yield run_row(booted, name, plan.seeds[0])


if __name__ == "__main__":
    sections = {
        "pins": partial(rows, on_pins, [*ROBOTS]),
        "chip": partial(rows, on_chip, [*ROBOTS[1:]]),
    }
    main(__doc__, sections)
