"""An LSM6DSO gyro and accelerometer, lying flat and face up. Registers are from ST's data sheet."""

from time import sleep_ms

from foreflex_fw.core.board import MOTION_NO_NEWS
from foreflex_fw.drivers.i2c import Transfer
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.portable import Any, Ints, hot, inlined

_WHO_AM_I = 0x0F
_ASK = b"\x26", 6  # the yaw rate, and then the accelerations along x and y
_RESET = b"\x12\x01"
_SETTINGS = (
    b"\x12\x44",  # no value changes while it is half read
    b"\x17\x20",  # acceleration is filtered at a tenth of its rate, so no jolt falls between ticks
    b"\x10\x5e",  # 208 Hz, 8 g, filtered: 0.244 mg a count
    b"\x11\x5c",  # 208 Hz, 2000 degrees a second: 70 thousandths of one a count
)
# By the bearing of its x axis: the index and sign of what lies ahead, and of what lies left.
_AXES = {0: (1, 1, 2, 1), 90: (2, -1, 1, 1), 180: (1, -1, 2, -1), -90: (2, 1, 1, -1)}


@inlined
def _count(reply: bytearray, index: int) -> int:
    return ((reply[2 * index + 1] ^ 0x80) << 8 | reply[2 * index]) - 0x8000


class Lsm6dso:
    """If it fails to start, or falls silent, it has no news."""

    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        bus, address = peripherals.i2c(keys["i2c"]), keys["address"]
        self._places = places
        self._axes = _AXES[keys["x_axis_deg"]]
        self._transfer = Transfer(address, (), 0)  # on no bus, so never fresh
        try:
            if bus.readfrom_mem(address, _WHO_AM_I, 1)[0] == 0x6C:
                bus.writeto(address, _RESET)
                sleep_ms(10)
                for setting in _SETTINGS:
                    bus.writeto(address, setting)
                self._transfer = peripherals.transfer(keys["i2c"], address, _ASK)
        except OSError:
            pass

    @hot
    def read(self, readings: Ints, now_ms: Any) -> None:
        gyro, ahead, left = self._places
        transfer = self._transfer
        if transfer.fresh:
            transfer.fresh = False
            reply: bytearray = transfer.reply
            ahead_at, ahead_sign, left_at, left_sign = self._axes
            readings[gyro] = _count(reply, 0) * 1251 >> 10
            readings[ahead] = ahead_sign * _count(reply, ahead_at) * 2450 >> 10
            readings[left] = left_sign * _count(reply, left_at) * 2450 >> 10
        else:  # the gate stops a robot whose sensor stays silent
            readings[gyro] = readings[ahead] = readings[left] = MOTION_NO_NEWS
        transfer.asked = True
