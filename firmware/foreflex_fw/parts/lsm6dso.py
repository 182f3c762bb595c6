"""An LSM6DSO gyro and accelerometer, lying flat and face up. Registers are from ST's data sheet."""

from array import array
from time import sleep_ms

from foreflex_fw.core.board import MOTION_NO_NEWS
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints

_WHO_AM_I = 0x0F
_YAW_RATE = 0x26  # the accelerations along x and y follow it
_RESET = b"\x12\x01"
_SETTINGS = (
    b"\x12\x44",  # no value changes while it is half read
    b"\x17\x20",  # acceleration is filtered at a tenth of its rate, so no jolt falls between ticks
    b"\x10\x5e",  # 208 Hz, 8 g, filtered: 0.244 mg a count
    b"\x11\x5c",  # 208 Hz, 2000 degrees a second: 70 thousandths of one a count
)
# By the bearing of its x axis: the index and sign of what lies ahead, and of what lies left.
_AXES = {0: (1, 1, 2, 1), 90: (2, -1, 1, 1), 180: (1, -1, 2, -1), -90: (2, 1, 1, -1)}


class Lsm6dso:
    """If it fails to start, or falls silent, it has no news."""

    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        bus, address = peripherals.i2c(keys["i2c"]), keys["address"]
        self._places = places
        self._axes = _AXES[keys["x_axis_deg"]]
        self._link: Any = None
        try:
            if bus.readfrom_mem(address, _WHO_AM_I, 1)[0] == 0x6C:
                bus.writeto(address, _RESET)
                sleep_ms(10)
                for setting in _SETTINGS:
                    bus.writeto(address, setting)
                self._link = bus.readfrom_mem_into, address, array("h", bytes(6))
        except OSError:
            pass

    def read(self, readings: Ints, now_ms: Any) -> None:
        gyro, ahead, left = self._places
        readings[gyro] = readings[ahead] = readings[left] = MOTION_NO_NEWS
        if self._link:
            fetch, address, counts = self._link
            try:
                fetch(address, _YAW_RATE, counts)
            except OSError:
                return  # the gate stops a robot whose sensor stays silent
            ahead_at, ahead_sign, left_at, left_sign = self._axes
            readings[gyro] = counts[0] * 1251 >> 10
            readings[ahead] = ahead_sign * counts[ahead_at] * 2450 >> 10
            readings[left] = left_sign * counts[left_at] * 2450 >> 10
