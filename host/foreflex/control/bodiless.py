"""The firmware with no body, for what needs no physics: listing settings, and replay."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from foreflex_build.source import firmware_hash
from foreflex_build.user_files import put_files, user_files
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core.board import READINGS


class Bench:
    """A byte stream for `Robot`. It ticks only in `run`."""

    def __init__(
        self,
        defaults: dict[str, Any],
        rule: str | Path | None = None,
        task: str | Path | None = None,
    ) -> None:
        files = user_files(rule, task)
        self.flash = tempfile.TemporaryDirectory()
        put_files(files, self.flash.name)
        self.lockstep = Lockstep(defaults, self.flash.name, {"firmware": firmware_hash()})

    def read(self) -> bytes:
        return self.lockstep.take()

    def write(self, data: bytes) -> None:
        self.lockstep.serve(data)

    def close(self) -> None:
        self.flash.cleanup()

    def run(self, readings: memoryview, after_tick: Sequence[Callable[[], None]] = ()) -> bytearray:
        """A tick for each READINGS integers. Returns each tick's signals, as 32-bit words."""
        board, robot = self.lockstep.board, self.lockstep.robot
        signals = robot.brain.context.signals
        frame, tick, taken = signals.frame[4 : signals.length], robot.tick, bytearray()
        for at in range(0, len(readings), READINGS):
            board.readings = readings[at : at + READINGS]
            tick()
            taken += frame
            for call in after_tick:
                call()
        return taken
