"""One to eight VL53L0X time-of-flight range sensors on one I2C bus."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from foreflex_fw.core.board import RANGE_INVALID, RANGE_NOTHING
from foreflex_sim.modelling import Circuit, Pads, Pin
from foreflex_sim.modelling.part import i2c_pins
from foreflex_sim.modelling.range_bus import Bus, BusRanges, RangeChip
from foreflex_sim.vehicle import Vehicle

_MEASURING_US = 33_000
_START, _SIGNAL, _CLEAR, _PENDING, _STATUS, _DISTANCE = 0x00, 0x0A, 0x0B, 0x13, 0x14, 0x1E
_ADDRESS, _STOP, _DETECTORS, _MODEL, _PAGE = 0x8A, 0x91, 0xB0, 0xC0, 0xFF
_STOP_VALUE, _NOTED_DETECTORS = 0x3C, 5
_RAW_STATUS = {RANGE_NOTHING: 4, RANGE_INVALID: 5}
_VALID, _FAILED = 11, 3


class Vl53l0x(BusRanges, frozen=True, kw_only=True):
    """A single one needs no XSHUT wire."""

    cone_deg: Annotated[float, Meta(ge=0, le=60)] = 25.0
    period_s: Annotated[float, Meta(ge=0.04, le=0.2)] = 0.04
    noise_m: Annotated[float, Meta(ge=0, le=0.2)] = 0.008

    @property
    def is_alone(self) -> bool:
        return self.range_xshut is None and len(self.bearings_deg) == 1

    def pins(self) -> Iterator[Pin]:
        yield from i2c_pins(self.i2c) if self.is_alone else super().pins()

    def check_built(self, vehicle: Vehicle) -> None:
        if not self.is_alone:
            super().check_built(vehicle)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return Bus(pads, faults, self, Registers)


class Registers(RangeChip):
    """One sensor, as ST's API uses it. It reports a fault unless it was set up in full."""

    def _reset(self) -> None:
        self._pages: dict[int, bytearray] = defaultdict(lambda: bytearray(0x180))
        self._main = main = self._pages[0]
        main[_ADDRESS], main[_MODEL] = 0x29, 0xEE
        main[_DETECTORS : _DETECTORS + 6] = b"\xfd" * 6
        self._pages[1][_STOP], self._pages[7][0x92] = _STOP_VALUE, 0x80 | _NOTED_DETECTORS
        self._page = self._pointer = 0
        self._due_us: int | None = None

    def _address(self) -> int:
        return self._main[_ADDRESS]

    def write(self, data: bytes) -> None:
        self._measure()
        self._pointer = data[0]
        for register, value in enumerate(data[1:], data[0]):
            self._pages[self._page][register] = value
            if register == _PAGE:
                self._page = value
            elif (self._page, register, value) == (7, 0x83, 0):  # the factory's note is ready
                self._pages[7][0x83] = 0x10
            elif (self._page, register) == (0, _CLEAR):
                self._main[_PENDING] = 0
            elif (self._page, register) == (0, _START):
                self._due_us = self._clock_us() + _MEASURING_US if value & 3 else None

    def read(self, size: int) -> bytes:
        self._measure()
        return bytes(self._pages[self._page][self._pointer : self._pointer + size])

    def _measure(self) -> None:
        main, now_us = self._main, self._clock_us()
        if self._due_us is None or now_us < self._due_us:
            return
        next_us = now_us + _MEASURING_US - (now_us - self._due_us) % _MEASURING_US
        self._due_us = next_us if main[_START] & 2 else None
        detectors = int.from_bytes(main[_DETECTORS : _DETECTORS + 6], "little")
        ready = detectors.bit_count() == _NOTED_DETECTORS and not detectors & 0xFFF
        ready &= self._pages[1][_STOP] == _STOP_VALUE
        status = _RAW_STATUS.get(self.target, _VALID) if ready else _FAILED
        main[_PENDING], main[_STATUS] = main[_SIGNAL] & 7, status << 3 | 0x81
        main[_DISTANCE : _DISTANCE + 2] = (self.target if status == _VALID else 8190).to_bytes(2)
