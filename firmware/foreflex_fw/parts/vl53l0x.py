"""VL53L0X time-of-flight range sensors, several on one I2C bus.

Register values and their order are STMicroelectronics' (VL53L0X API, copyright 2016,
BSD-3-Clause). It is left at its default timing, about 33 ms a measurement.
"""

from time import sleep_ms

from machine import I2C

from foreflex_fw.core.board import RANGE_INVALID, RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_fw.drivers.peripherals import Peripherals
from foreflex_fw.drivers.range_bus import FACTORY_ADDRESS, RangeBus
from foreflex_fw.portable import Any

_PENDING = 0x13
_DETECTORS = 0xB0
_MODEL = 0xC0
# The reply has the byte at _PENDING, the status and millimetres. Then the result is cleared.
_ASK = (b"\x13", 2), (b"\x1e", 2), (b"\x0b\x01", 0)
_VALID = 11
# In these, each register is followed by its value. Register ff chooses a page.
_OPEN = "8001 ff01 0000"
_CLOSE = "0001 ff00 8000"
_TUNING = (
    "ff01 0000 ff00 0900 1000 1100 2401 25ff 7500 ff01 4e2c 4800 3020 ff00 3009 5400 3104 3203 "
    "4083 4625 6000 2700 5006 5100 5296 5608 5730 6100 6200 6400 6500 66a0 ff01 2232 4714 49ff "
    "4a00 ff00 7a0a 7b00 7821 ff01 2334 4200 44ff 4526 4605 4040 0e06 201a 4340 ff00 3403 3544 "
    "ff01 3104 4b09 4c05 4d04 ff00 4400 4520 4708 4828 6700 7004 7101 72fe 7600 7700 ff01 0d01 "
    "ff00 8001 01f8 ff01 8e01 0001 ff00 8000"
)


def millimetres_in(reply: bytearray) -> int:
    """Or a RANGE code."""
    if not reply[0] & 7:
        return RANGE_NO_NEWS
    status = reply[1] >> 3 & 15
    if status == _VALID:
        return min(reply[2] << 8 | reply[3], RANGE_NOTHING)
    if status in (1, 2, 3):  # a hardware fault: let the sensor go stale
        return RANGE_NO_NEWS
    if status in (4, 6, 9):  # a weak signal, or a phase out of range
        return RANGE_NOTHING
    return 0 if status in (8, 10) else RANGE_INVALID  # those two mean too close to measure


class Starter:
    def __init__(self, bus: I2C) -> None:
        self._bus = bus
        self._address = FACTORY_ADDRESS

    def start(self, address: int, budget_ms: int) -> None:
        """Take a sensor to `address`, and set it ranging."""
        self._put("ff00")
        if self._get(_MODEL) != 0xEE:
            raise OSError("not a VL53L0X")
        self._put("8a%02x" % address)
        self._address = address
        self._put("0001")  # with no XSHUT wire, it may be ranging still
        sleep_ms(40)
        self._put("0b01 89%02x 8800 %s" % (self._get(0x89) | 1, _OPEN))  # 2.8 V on its pins
        stop = self._get(0x91)
        self._put(_CLOSE + " 01ff")
        self._choose_detectors()
        self._put(_TUNING)
        self._put("0a04 0b01")  # signal each new result
        for calibration in "0101 0041", "0102 0001":  # of the detectors' supply, and of the phase
            self._put(calibration)
            self._wait_for(_PENDING, 7)
            self._put("0b01 0000")
        self._put("01e8 %s 91%02x %s 0002" % (_OPEN, stop, _CLOSE))

    def _choose_detectors(self) -> None:
        """Enable as many reference detectors, and of that sort, as the factory noted."""
        self._put(_OPEN + " ff06")
        self._put("83%02x ff07 8101 8001 946b 8300" % (self._get(0x83) | 4))
        self._wait_for(0x83, 0xFF)
        self._put("8301")
        noted = self._get(0x92)
        self._put("8100 ff06")
        self._put("83%02x ff01 %s" % (self._get(0x83) & ~4, _CLOSE))
        good = int.from_bytes(self._bus.readfrom_mem(self._address, _DETECTORS, 6), "little")
        chosen = [at for at in range(12 if noted & 0x80 else 0, 48) if good >> at & 1]
        bits = sum(1 << at for at in chosen[: noted & 0x7F])
        self._put("ff01 4f00 4e2c ff00 b6b4")
        self._bus.writeto(self._address, bytes((_DETECTORS,)) + bits.to_bytes(6, "little"))

    def _get(self, register: int) -> int:
        return self._bus.readfrom_mem(self._address, register, 1)[0]

    def _put(self, pairs: str) -> None:
        for pair in pairs.split():
            self._bus.writeto(self._address, bytes.fromhex(pair))

    def _wait_for(self, register: int, mask: int) -> None:
        for _ in range(200):
            if self._get(register) & mask:
                return
            sleep_ms(5)
        raise OSError("the range sensor is stuck")


class Vl53l0x:
    def __init__(self, keys: dict[str, Any], places: list[int], peripherals: Peripherals) -> None:
        self.read = RangeBus(keys, places, peripherals, Starter, _ASK, millimetres_in).read
