"""The firmware with no body, for what needs no physics: listing settings, and replay."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foreflex_build.source import firmware_hash
from foreflex_build.user_files import put_files, user_files
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_sim.image import layout_text


class Bodiless:
    """A byte stream for `Robot`. It ticks only in `run`."""

    def __init__(
        self,
        defaults: dict[str, Any],
        readings: Iterable[tuple[Any, ...]],
        rule: str | Path | None = None,
        task: str | Path | None = None,
    ) -> None:
        """`readings` are the rows of the robot's layout."""
        files = user_files(rule, task)
        self.flash = tempfile.TemporaryDirectory()
        put_files(files, self.flash.name)
        about = {"firmware": firmware_hash(), "readings": layout_text(readings)}
        self.lockstep = Lockstep(defaults, self.flash.name, about)

    def read(self) -> bytes:
        return self.lockstep.take()

    def write(self, data: bytes) -> None:
        self.lockstep.serve(data)

    def close(self) -> None:
        self.flash.cleanup()

    def run(
        self, readings: NDArray[np.int32], after_tick: Sequence[Callable[[], None]] = ()
    ) -> bytearray:
        """A tick for each row of `readings`. Returns each tick's signals, as 32-bit words."""
        board, robot = self.lockstep.board, self.lockstep.robot
        signals = robot.brain.context.signals
        frame, tick, taken = signals.frame[4 : signals.length], robot.tick, bytearray()
        flat, width = readings.ravel().data, board.layout.count
        for row in range(len(readings)):
            board.readings = flat[row * width : (row + 1) * width]
            tick()
            taken += frame
            for call in after_tick:
                call()
        return taken
