"""A robot on an RP2040 or RP2350, made of the parts that its profile lists."""

from time import ticks_ms

from machine import WDT

from foreflex_fw.core.board import Board
from foreflex_fw.core.layout import Layout
from foreflex_fw.drivers import watchdog
from foreflex_fw.portable import Any, Ints


class Rp2Board(Board):
    """The watchdog runs exactly while the motors have power, and only `drive` feeds it."""

    def __init__(self, parts: list[Any], layout: Layout) -> None:
        """Each part is its driver's name, its keys and its places. The motor driver is first."""
        self.layout = layout
        self._watchdog: WDT | None = None
        self.motors: Any = None
        self.readers: list[Any] = []
        self.starts: list[Any] = []
        self.halts: list[Any] = []
        self.buses: list[Any] = []
        from foreflex_fw.drivers.assembly import assemble

        assemble(self, parts)

    def read(self, readings: Ints) -> None:
        now_ms = ticks_ms()
        for read in self.readers:
            read(readings, now_ms)

    def tend(self) -> bool:
        """Between ticks: move the I2C transfers on. Returns whether to come back soon."""
        busy = False
        for bus in self.buses:
            busy |= bus.advance()
        return busy

    def drive(self, left: int, right: int) -> None:
        if running := self._watchdog:
            running.feed()
        else:
            for start in self.starts:
                start()
            if not (left or right):
                return
            self._watchdog = watchdog.arm()
            self.motors.wake()
        self.motors.drive(left, right)

    def halt(self) -> None:
        for halt in self.halts:
            halt()
        self._watchdog = None
        watchdog.disarm()  # last, so that it finishes the job if this is interrupted
