"""A robot on an RP2040 or RP2350, made of the parts that its profile lists."""

from time import ticks_ms

from machine import WDT

from foreflex_fw.core.board import Board
from foreflex_fw.core.catalog import class_named
from foreflex_fw.core.layout import Layout
from foreflex_fw.drivers import watchdog
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints


class Rp2Board(Board):
    """The watchdog runs exactly while the motors have power, and only `drive` feeds it."""

    def __init__(self, parts: list[Any], layout: Layout) -> None:
        """Each part is its driver's name, its keys and its places. The motor driver is first."""
        self.layout = layout
        self._watchdog: WDT | None = None
        self._readers: list[Any] = []
        self._halts: list[Any] = []
        peripherals = Peripherals()
        self._motors = self._start(parts[0], peripherals)
        self.halt()
        for part in parts[1:]:
            try:
                self._start(part, peripherals)
            except Exception as error:  # the robot stays still, but can say why
                from foreflex_fw.core.tracebacks import summary  # here, to spare the heap

                cause, cure = summary(error), "correct its driver or its keys, and flash again"
                self.fault = "the part %s did not start (%s); %s" % (part[1]["kind"], cause, cure)

    def read(self, readings: Ints) -> None:
        now_ms = ticks_ms()
        for read in self._readers:
            read(readings, now_ms)

    def drive(self, left: int, right: int) -> None:
        if running := self._watchdog:
            running.feed()
        elif left or right:
            self._watchdog = watchdog.arm()
            self._motors.wake()
        else:
            return
        self._motors.drive(left, right)

    def halt(self) -> None:
        for halt in self._halts:
            halt()
        self._watchdog = None
        watchdog.disarm()  # last, so that it finishes the job if this is interrupted

    def _start(self, part: Any, peripherals: Peripherals) -> Any:
        name, keys, places = part
        driver = class_named(name)(keys, places, peripherals)
        if places:
            self._readers.append(driver.read)
        if hasattr(driver, "halt"):
            self._halts.append(driver.halt)
        return driver
