"""Reflectance sensors with a comparator each, such as the usual TCRT5000 modules."""

from typing import Literal

from foreflex_sim.modelling import Circuit, Pads
from foreflex_sim.modelling.floor_sensors import BLACK
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.modelling.wired_floor import FloorOutputs, WiredFloor


class DigitalFloor(WiredFloor, frozen=True, kw_only=True):
    black_level: Literal[0, 1] = 1

    use = "digital"
    delay_ticks = 0
    cures = WiredFloor.cures | {
        "floor sensor dead": (
            "check its wires, and turn its trimmer until its light tells black from white; "
            f"if all are named, change black_level {REFLASH}"
        )
    }

    def raw(self, darkness: float) -> int:
        return BLACK * (darkness > 0.5)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Levels(pads, faults, self)


class _Levels(FloorOutputs):
    def put(self, gpio: int, darkness: float) -> None:
        self.pads.gpio.outside[gpio] = int((darkness > 0.5) == self.part.black_level)
