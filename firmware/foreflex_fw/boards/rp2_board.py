"""A robot on an RP2040 or RP2350, made of the parts that its profile lists."""

from time import ticks_ms

from machine import WDT

from foreflex_fw.core.board import Board
from foreflex_fw.core.layout import Layout
from foreflex_fw.drivers import watchdog
from foreflex_fw.portable import Any, Ints, hot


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

    @hot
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

    @hot
    def drive(self, left: int, right: int) -> None:
        if self._watchdog:
            self._watchdog.feed()
        elif not self._wake(left or right):
            return
        self.motors.drive(left, right)

    def _wake(self, needs_power: int) -> int:
        for start in self.starts:
            start()
        if needs_power:
            self._watchdog = watchdog.arm()
            self.motors.wake()
        return needs_power

    def halt(self) -> None:
        for halt in self.halts:
            halt()
        self._watchdog = None
        watchdog.disarm()  # last, so that it finishes the job if this is interrupted
