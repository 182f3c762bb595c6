"""Two quadrature wheel encoders. The self-test tries them with the motors."""

import math
from collections.abc import Iterator, Mapping

from foreflex_sim.modelling import (
    Circuit,
    Header,
    Pads,
    Pair,
    Part,
    Pin,
    Reading,
    Scene,
    Sensor,
    Sheets,
    Tester,
    Wire,
)
from foreflex_sim.modelling.circuit import SIDES, paired_faults
from foreflex_sim.modelling.selftest import REFLASH

NAMES = "encoder_left", "encoder_right"  # of the keys, and of the readings
QUADRATURE = ((0, 0), (1, 0), (1, 1), (0, 1))  # A and B, going forwards


class Encoders(Part, frozen=True, kw_only=True):
    encoder_left: Pair | None = None  # A, which rises first as the wheel drives forwards, then B
    encoder_right: Pair | None = None

    gives = ("wheel_speed",)
    cures = {
        "encoder dead": "check its power and both signal wires, and that its disc is on the shaft",
        "encoder reversed": (
            f"swap its A and B wires, or the two pins of encoder_{{side}} {REFLASH}"
        ),
        "encoders swapped": f"swap their wires, or encoder_left and encoder_right {REFLASH}",
    }

    def readings(self) -> list[Reading]:
        return [
            Reading(name, "wheel_speed", 1, "counts", f"{side.capitalize()} encoder, modulo 65536")
            for name, side in zip(NAMES, SIDES, strict=True)
        ]

    def sensor(self, scene: Scene) -> Sensor:
        return _Counts(scene, self)

    def pins(self) -> Iterator[Pin]:
        for key in NAMES:
            yield from self.pins_of(key, "AB", "pio")

    def check_pins(self) -> None:
        for key in NAMES:
            a, b = getattr(self, key) or (0, 1)
            if abs(a - b) != 1:
                raise ValueError(f"{key} is on GPIO {a} and {b}; use two neighbouring pins")

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Edges(pads, faults, self)

    def faults(self) -> list[str]:
        return paired_faults("encoder", "reversed", "dead")

    def selftest(self, test: Tester) -> None:
        pass

    def wires(self, header: Header) -> Sheets:
        wires = []
        # The motors face opposite ways, so the right one has its outputs crossed.
        for side, order in zip(SIDES, (1, -1), strict=True):
            motor = f"{side.capitalize()} motor"
            outputs = (("OUT A", "yellow"), ("OUT B", "white"))[::order]
            for channel, (output, colour) in zip("AB", outputs, strict=True):
                wires.append(
                    Wire(header.gpio(f"encoder_{side} {channel}"), (motor, output), colour)
                )
            wires.append(Wire(header.logic, (motor, "VCC"), "blue"))
            wires.append(Wire(header.ground, (motor, "GND"), "green"))
        return {"encoders": wires} if header.needs_wire("encoder_left A") else {}


class _Counts(Sensor):
    def __init__(self, scene: Scene, part: Encoders) -> None:
        super().__init__(scene, part)
        assert scene.vehicle.motor.counts_per_turn
        self.counts_per_rad = scene.vehicle.motor.counts_per_turn / math.tau

    def read(self) -> tuple[int, int]:
        (left, right), per_rad = self.scene.motors.states, self.counts_per_rad
        return math.floor(left[0] * per_rad) & 0xFFFF, math.floor(right[0] * per_rad) & 0xFFFF


class _Edges(Circuit):
    def __init__(self, pads: Pads, faults: set[str], part: Encoders) -> None:
        super().__init__(pads, faults, part)
        self.pairs = [getattr(part, key) for key in NAMES]
        self.counts: dict[int, int] = {}

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for side, name in enumerate(NAMES):
            if side not in self.counts:
                self.counts[side] = readings[name]
                self._hold(side, 0)
            edges = (readings[name] - self.counts[side] + 0x8000 & 0xFFFF) - 0x8000
            for _ in range(abs(edges)):
                self.counts[side] += 1 if edges > 0 else -1
                self._hold(side, step_s / abs(edges))

    def _hold(self, side: int, seconds: float) -> None:
        a, b = self.crossed("encoders", self.pairs)[side]
        level_a, level_b = QUADRATURE[int(self.through("encoder", side, self.counts[side])) % 4]
        self.pads.hold({a: level_a, b: level_b}, seconds)
