"""Time-of-flight range sensors that share an I2C bus, each with an XSHUT wire."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from foreflex_fw.core.board import RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_sim.modelling.circuit import Circuit, Pads
from foreflex_sim.modelling.part import Pair, i2c_pins
from foreflex_sim.modelling.ranging import RangeFinders
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.modelling.wires import Header, Sheets, Wire
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.wiring import Pin

_BOOT_US = 1200


class BusRanges(RangeFinders, frozen=True, kw_only=True):
    i2c: Pair | None = None  # SDA, SCL
    range_xshut: tuple[int, ...] | None = None  # in the order of bearings_deg

    cures = {
        "range dead": "check its power, SDA, SCL and XSHUT wires, then switch the robot off and on",
        "range blocked": (
            "peel the film off its lens, and see that no part of the robot is before it"
        ),
        "range blind": "peel the film off its lens, and aim it outwards and level",
        "ranges swapped": f"put the XSHUT wires in order, or reorder range_xshut {REFLASH}",
    }

    def pins(self) -> Iterator[Pin]:
        yield from i2c_pins(self.i2c)
        yield from self.pins_of("range_xshut", self.labels)

    def check_built(self, vehicle: Vehicle) -> None:
        pins, sensors = len(self.range_xshut or ()), len(self.bearings_deg)
        if pins != sensors:
            raise ValueError(
                f"range_xshut lists {pins} and bearings_deg {sensors}; give each sensor one pin"
            )

    def faults(self) -> list[str]:
        swapped = ["ranges swapped"] * (len(self.labels) > 1)
        return swapped + [f"{label} range dead" for label in self.labels]

    def wires(self, header: Header) -> Sheets:
        wires: list[Wire] = []
        for label in self.labels:
            sensor = f"{label.capitalize()} {self.kind.upper()}"
            wires += header.feed(sensor, "VIN")
            wires.append(Wire(header.gpio("i2c SDA"), (sensor, "SDA"), "blue"))
            wires.append(Wire(header.gpio("i2c SCL"), (sensor, "SCL"), "yellow"))
            if self.range_xshut:
                wires.append(Wire(header.gpio(f"range_xshut {label}"), (sensor, "XSHUT"), "violet"))
        return {"ranges": wires}


class RangeChip(ABC):
    """What the VL53 models share: XSHUT resets one, and it answers only once it has booted."""

    def __init__(self, clock_us: Callable[[], int]) -> None:
        self.target = RANGE_NOTHING  # what the next measurement will find
        self.connected = True
        self._clock_us = clock_us
        self._awake_us: int | None = None

    def xshut(self, high: bool) -> None:
        if not high:
            self._awake_us = None
        elif self._awake_us is None:
            self._awake_us = self._clock_us() + _BOOT_US
            self._reset()

    def answers(self, address: int) -> bool:
        awake = self._awake_us is not None and self._clock_us() >= self._awake_us
        return self.connected and awake and address == self._address()

    @abstractmethod
    def _reset(self) -> None: ...

    @abstractmethod
    def _address(self) -> int: ...


class Bus(Circuit):
    """`registers(clock_us)` makes the model of one sensor."""

    def __init__(
        self, pads: Pads, faults: set[str], part: BusRanges, registers: Callable[..., Any]
    ) -> None:
        super().__init__(pads, faults, part)
        assert part.i2c
        self.labels, self.xshut = part.labels, part.range_xshut or [None]
        self.sensors = [registers(lambda: pads.now_us) for _ in self.labels]
        pads.i2c_devices.setdefault(part.i2c[0], []).extend(self.sensors)

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for label, sensor in zip(self.labels, self.crossed("ranges", self.sensors), strict=True):
            sensor.connected = not self.faults or f"{label} range dead" not in self.faults
            if (range_mm := readings[f"range_{label}_m"]) != RANGE_NO_NEWS:
                sensor.target = range_mm

    def follow_outputs(self) -> None:
        """XSHUT is pulled up."""
        for sensor, gpio in zip(self.sensors, self.xshut, strict=True):
            sensor.xshut(gpio is None or self.pads.gpio.output(gpio) != 0)

    def power_off(self) -> None:
        for sensor in self.sensors:
            sensor.xshut(False)
