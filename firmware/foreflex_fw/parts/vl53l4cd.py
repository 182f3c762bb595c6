"""VL53L4CD time-of-flight range sensors, several on one I2C bus.

Register values and timing arithmetic are STMicroelectronics' (VL53L4CD driver, copyright 2021,
BSD-3-Clause). Every write is one buffer, register first: on rp2, `writeto_mem` allocates.
"""

from time import sleep_ms

from machine import I2C
from micropython import const

from foreflex_fw.core.board import RANGE_INVALID, RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.drivers.range_bus import FACTORY_ADDRESS, RangeBus
from foreflex_fw.portable import Any

_BYTES_PER_WRITE = 16  # about 0.5 ms

_ADDRESS = 0x0001
_OSCILLATOR = 0x0006
_SETTINGS = 0x002D
_PENDING = 0x0031  # with these settings, bit 0 is clear when a result is ready
_TIMING_A = 0x005E
_TIMING_B = 0x0061
_GAP = 0x006C
_MODE = 0x0087
_BOOTED = 0x00E5
_MODEL = 0x010F

_CLEAR_RESULT = b"\x00\x86\x01"
# The reply has the byte at _PENDING, the status, two bytes, the detectors used, and millimetres.
_ASK = (b"\x00\x31", 1), (b"\x00\x89", 4), (b"\x00\x96", 2), (_CLEAR_RESULT, 0)
_VALID = const(9)  # the raw status, which ST's driver renames 0
_MEANINGS = {
    3: RANGE_NO_NEWS,  # hardware fault: let the sensor go stale
    4: RANGE_NOTHING,  # weak signal
    5: RANGE_NOTHING,  # phase out of range
    7: RANGE_NOTHING,  # a far target, wrapped round
    8: 0,  # too close to measure
    23: RANGE_NOTHING,  # signal too low
}
_DEFAULT_SETTINGS = (
    b"\x12\x00\x00\x11\x02\x00\x02\x08\x00\x08\x10\x01\x01\x00\x00\x00\x00\xff\x00"
    b"\x0f\x00\x00\x00\x00\x00\x20\x0b\x00\x00\x02\x14\x21\x00\x00\x05\x00\x00\x00"
    b"\x00\xc8\x00\x00\x38\xff\x01\x00\x08\x00\x00\x01\xcc\x07\x01\xf1\x05\x00\xa0"
    b"\x00\x80\x08\x38\x00\x00\x00\x00\x0f\x89\x00\x00\x00\x00\x00\x00\x00\x01\x07"
    b"\x05\x06\x06\x00\x00\x02\xc7\xff\x9b\x00\x00\x00\x01\x00\x00"
)


def timing_word(oscillator: int, budget_ms: int, periods: int) -> int:
    """A timing budget as the sensor wants it: a count of halvings, then a byte."""
    step = (2304 * (2**30 // oscillator) >> 6) * periods >> 6
    steps = (((1000 * budget_ms - 2500) << 12) + step // 2) // step - 1
    halvings = 0
    while steps >> halvings > 255:
        halvings += 1
    return halvings << 8 | steps >> halvings


def range_in(reply: bytearray) -> int:
    """Millimetres or a RANGE code."""
    if reply[0] & 1:
        return RANGE_NO_NEWS
    status = reply[1] & 0x1F
    if status != _VALID or not reply[4]:
        return _MEANINGS.get(status, RANGE_INVALID)
    millimetres = reply[5] << 8 | reply[6]
    return millimetres if millimetres < RANGE_NOTHING else RANGE_NOTHING


class Sensor:
    def __init__(self, bus: I2C) -> None:
        self._bus = bus
        self._address = FACTORY_ADDRESS

    def start(self, address: int, budget_ms: int) -> None:
        """Take a sensor that has just left reset to `address`, and set it ranging."""
        self._wait_for(_BOOTED, 0xFF, 3)
        oscillator = self._get(_OSCILLATOR, 2)
        if self._get(_MODEL, 2) != 0xEBAA or not oscillator:
            raise OSError("not a VL53L4CD")
        self._set(_ADDRESS, 1, address)
        self._address = address
        for at in range(0, len(_DEFAULT_SETTINGS), _BYTES_PER_WRITE):
            part = _DEFAULT_SETTINGS[at : at + _BYTES_PER_WRITE]
            self._bus.writeto(address, (_SETTINGS + at).to_bytes(2, "big") + part)
        self._set(_MODE, 1, 0x40)  # one measurement calibrates the detectors' supply
        self._wait_for(_PENDING, 1, 0)
        self._bus.writeto(address, _CLEAR_RESULT)
        self._set(_MODE, 1, 0)
        self._set(0x0008, 1, 0x09)
        self._set(0x000B, 1, 0)
        self._set(0x0024, 2, 0x0500)
        self._set(_GAP, 4, 0)
        self._set(_TIMING_A, 2, timing_word(oscillator, budget_ms, 16))
        self._set(_TIMING_B, 2, timing_word(oscillator, budget_ms, 12))
        self._set(_MODE, 1, 0x21)

    def _get(self, register: int, size: int) -> int:
        value = self._bus.readfrom_mem(self._address, register, size, addrsize=16)
        return int.from_bytes(value, "big")

    def _set(self, register: int, size: int, value: int) -> None:
        self._bus.writeto(self._address, register.to_bytes(2, "big") + value.to_bytes(size, "big"))

    def _wait_for(self, register: int, mask: int, value: int) -> None:
        for _ in range(200):
            if self._get(register, 1) & mask == value:
                return
            sleep_ms(5)
        raise OSError("the range sensor is stuck")


class Vl53l4cd:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self.read = RangeBus(keys, places, peripherals, Sensor, _ASK, range_in).read
