"""A robot on an RP2040 or RP2350, wired as its profile's [pins] table says."""

from time import ticks_ms

from machine import ADC, WDT, Pin
from micropython import const

from foreflex_fw.core.board import (
    BATTERY,
    BEACON_LEFT,
    BEACON_RIGHT,
    BUMPER_LEFT,
    BUMPER_RIGHT,
    BUTTON,
    DOCK,
    ENCODER_LEFT,
    ENCODER_RIGHT,
    Board,
)
from foreflex_fw.drivers import watchdog
from foreflex_fw.drivers.encoder import Encoder
from foreflex_fw.drivers.motors import Motors
from foreflex_fw.drivers.receiver import Receiver
from foreflex_fw.drivers.vl53l4cd import RangeSensors
from foreflex_fw.portable import Any, Ints

_ADC_MV = 3300
_FLOOR_HYSTERESIS = const(3000)  # of 65535
# The encoders' program nearly fills PIO 0. A radio takes the first state machine of PIO 1.
_ENCODER_MACHINES = (0, 1)
_RECEIVER_MACHINES = (6, 7)


def _switch(gpio: int) -> Any:
    """A function that gives 0 while a switch to ground is closed."""
    return Pin(gpio, Pin.IN, Pin.PULL_UP).value  # pull-downs are unreliable on the RP2350


class Rp2Board(Board):
    """The watchdog runs exactly while the motors have power, and only `drive` feeds it."""

    def __init__(self, pins: dict[str, Any], range_period_ms: int) -> None:
        self._motors = Motors(pins["motor_left"], pins["motor_right"], pins["motor_enable"])
        self._watchdog: WDT | None = None
        self.halt()
        # Each tuple costs the tick one look-up, where attributes would cost one apiece.
        self._readers: Any = (
            Encoder(_ENCODER_MACHINES[0], pins["encoder_left"]).read,
            Encoder(_ENCODER_MACHINES[1], pins["encoder_right"]).read,
            RangeSensors(pins["i2c"], pins["range_xshut"], range_period_ms).read,
        )
        self._switches: Any = [_switch(gpio) for gpio in pins["bumpers"] + [pins["button"]]]
        self._receivers = [r.read for r in map(Receiver, _RECEIVER_MACHINES, pins["beacon"] or ())]
        self._dock: Any = (
            None if pins["charger"] is None else _switch(pins["charger"]),
            None if pins["floor"] is None else ADC(Pin(pins["floor"])).read_u16,
            round(pins["floor_dark_v"] * 1000) * 65535 // _ADC_MV,
        )
        self._on_pad = 0
        self._battery = ADC(Pin(pins["battery"])).read_u16, round(pins["battery_divider"] * _ADC_MV)

    def read(self, readings: Ints) -> None:
        left, right, ranges = self._readers
        readings[ENCODER_LEFT] = left()
        readings[ENCODER_RIGHT] = right()
        now_ms = ticks_ms()
        ranges(readings, now_ms)

        left, right, button = self._switches
        readings[BUMPER_LEFT] = 1 - left()
        readings[BUMPER_RIGHT] = 1 - right()
        readings[BUTTON] = 1 - button()

        if receivers := self._receivers:
            left, right = receivers
            readings[BEACON_LEFT] = left(now_ms)
            readings[BEACON_RIGHT] = right(now_ms)
        else:
            readings[BEACON_LEFT] = readings[BEACON_RIGHT] = 0

        charger, floor, dark = self._dock
        darkness = floor() + self._on_pad * _FLOOR_HYSTERESIS if floor else 0
        self._on_pad = on_pad = 1 if darkness > dark else 0
        readings[DOCK] = 1 if charger and not charger() else on_pad

        battery, full_scale_mv = self._battery
        battery_mv = (battery() >> 4) * full_scale_mv >> 12
        readings[BATTERY] = battery_mv if battery_mv < 32767 else 32767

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
        self._motors.halt()
        self._watchdog = None
        watchdog.disarm()  # last, so that it finishes the job if this is interrupted
