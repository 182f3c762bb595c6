"""Following a robot that runs, or stands, on its own."""

from collections.abc import Iterator
from typing import Self

from foreflex.control.client import Client
from foreflex.link.frames import sequence_of
from foreflex.records.telemetry import Columns, decode
from foreflex_fw.link.frames import SEQUENCE_MASK


class Watch:
    """Starting, pausing and ending it change nothing on the robot. `setup` follows each new run."""

    def __init__(self, robot: Client) -> None:
        self.robot = robot
        self.setup = robot.describe()
        self.frames_dropped = 0
        self._sequence: int | None = None
        self._stale = False
        robot.connection.watch(True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.robot.connection.watch(False)

    def stream(self, every_s: float = 0.1) -> Iterator[Columns]:
        while True:
            yield self.advance(every_s)

    def advance(self, seconds: float) -> Columns:
        """At least this much more of the robot's time, whether it is driving or not."""
        connection = self.robot.connection
        if self._stale:
            self.setup, self._stale = self.robot.describe(), False
        connection.await_telemetry(max(seconds * self.setup.rate_hz, 1))
        frames, connection.telemetry = connection.telemetry, []
        for sequence in map(sequence_of, frames):
            step = 1 if self._sequence is None else (sequence - self._sequence) & SEQUENCE_MASK
            if 0 < step < SEQUENCE_MASK // 2:  # else the link doubled it or held it back
                self.frames_dropped += step - 1
                self._sequence = sequence
        self._stale = not len(decode(frames[-1:], self.setup)["tick"])
        return decode(frames, self.setup)
