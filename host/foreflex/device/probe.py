"""Looking at a robot's raw readings, and pulsing its motors, with nothing learning."""

import numpy as np

from foreflex.control.robot import Robot
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns, decode
from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_sim.modelling.circuit import SIDES

RATE_HZ = 50
_MOST_LOOKS = 30


class Halted(ForeflexError):
    """The motor gate cut a pulse short. The text is its reason."""


class Probe:
    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.setup = self._prepare(0, 0)
        names = (signal.name for signal in self.setup.readings("wheel_speed"))
        self.encoders = dict(zip(SIDES, names, strict=False))  # none, on some robots

    def look(self, seconds: float) -> Columns:
        """What the robot senses from now on, with its motors off."""
        connection = self.robot.connection
        self.robot.status()  # its answer comes after any telemetry still under way
        connection.watch(True)
        try:
            connection.await_telemetry(seconds * RATE_HZ)
            seen = decode(connection.telemetry, self.setup)
        finally:
            connection.watch(False)
        if not len(seen["run"]):
            raise ForeflexError("another program set the robot up anew; close it, and start again")
        return seen

    def pulse(self, left: float, right: float, seconds: float) -> Columns:
        """Drive at these duties from rest. A tick lost on the link is filled in."""
        for _ in range(_MOST_LOOKS):
            seen = self.look(0.1)
            if all(np.ptp(counts(seen, name)) <= 1 for name in self.encoders.values()):
                break
        self.setup = self._prepare(left, right)
        run = self.robot.start(self.setup, seconds / 60)
        seen = run.advance(seconds + 1)
        result = run.close()
        if result.ended != "finished":
            raise Halted(result.ended)
        if result.frames_dropped > run.ticks // 10:
            raise ForeflexError("the link loses too much to measure the motors; use a cable")
        seen |= {name: counts(seen, name) for name in self.encoders.values()}
        ticks = np.arange(run.ticks)
        return {name: np.interp(ticks, seen["tick"], column) for name, column in seen.items()}

    def _prepare(self, left: float, right: float) -> Setup:
        settings = {
            "manual.duty_left": left,
            "manual.duty_right": right,
            "tick.rate_hz": RATE_HZ,
            "button.starts": False,  # the owner will be asked to press it
        }
        return self.robot.prepare("drive", "open-loop", settings=settings)


def counts(seen: Columns, encoder: str) -> Floats:
    """That encoder's counts since the first tick, without the wrap."""
    column = np.unwrap(seen[encoder], period=1 << 16)
    return column - float(column[0])
