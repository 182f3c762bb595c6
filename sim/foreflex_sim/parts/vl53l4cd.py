"""One to eight VL53L4CD time-of-flight range sensors on one I2C bus."""

from foreflex_fw.core.board import RANGE_INVALID, RANGE_NOTHING
from foreflex_sim.modelling import Circuit, Pads
from foreflex_sim.modelling.range_bus import Bus, BusRanges, RangeChip

_OSCILLATOR = 48_000
_ADDRESS, _POLARITY, _PENDING, _TIMING_A = 0x01, 0x30, 0x31, 0x5E
_CLEAR, _MODE, _STATUS, _DETECTORS, _DISTANCE, _BOOTED = 0x86, 0x87, 0x89, 0x8C, 0x96, 0xE5
_RAW_STATUS = {RANGE_NOTHING: 4, RANGE_INVALID: 6}  # weak signal, high sigma
_VALID = 9
_MISLEADING_MM = 35  # what the distance register holds when the status is bad


class Vl53l4cd(BusRanges, frozen=True, kw_only=True):
    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return Bus(pads, faults, self, Registers)


class Registers(RangeChip):
    """One sensor, as ST's driver describes it. It keeps its address until XSHUT goes low."""

    def _reset(self) -> None:
        self._registers = registers = bytearray(0x200)
        registers[_ADDRESS] = 0x29
        registers[0x06:0x08] = _OSCILLATOR.to_bytes(2)
        registers[_BOOTED] = 3
        registers[0x10F:0x111] = b"\xeb\xaa"
        self._pointer = 0
        self._ready = False
        self._due_us: int | None = None

    @property
    def budget_us(self) -> int:
        halvings, steps = self._registers[_TIMING_A : _TIMING_A + 2]
        step = (2304 * (2**30 // _OSCILLATOR) >> 6) * 16 >> 6
        return (((steps << halvings) + 1) * step >> 12) + 2500

    def _address(self) -> int:
        return self._registers[_ADDRESS]

    def write(self, data: bytes) -> None:
        self._measure()
        self._pointer = int.from_bytes(data[:2])
        for register, value in enumerate(data[2:], self._pointer):
            self._registers[register] = value
            if register == _CLEAR and value & 1:
                self._ready = False
            elif register == _MODE:
                configured = self._registers[0x46] == 0x20  # signal each new result
                started = configured and value in (0x21, 0x40)
                self._due_us = self._clock_us() + self.budget_us if started else None

    def read(self, size: int) -> bytes:
        self._measure()
        active_low = self._registers[_POLARITY] >> 4 & 1
        self._registers[_PENDING] = 2 | self._ready ^ active_low
        return bytes(self._registers[self._pointer : self._pointer + size])

    def _measure(self) -> None:
        now_us = self._clock_us()
        if self._due_us is None or now_us < self._due_us:
            return
        self._due_us = now_us + self.budget_us - (now_us - self._due_us) % self.budget_us
        if self._ready:
            return  # an uncleared result stays
        self._ready = True
        status = _RAW_STATUS.get(self.target, _VALID)
        distance_mm = self.target if status == _VALID else _MISLEADING_MM
        self._registers[_STATUS] = 0x40 | status  # the top bits are not part of the status
        self._registers[_DETECTORS] = 16
        self._registers[_DISTANCE : _DISTANCE + 2] = distance_mm.to_bytes(2)
