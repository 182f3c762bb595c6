"""Reflectance sensors whose voltage rises on black, such as the XRP's or a QTR-A."""

from foreflex_sim.modelling import Circuit, Pads
from foreflex_sim.modelling.wired_floor import FloorOutputs, WiredFloor
from foreflex_sim.wiring import ADC_FULL_SCALE_V


class AnalogueFloor(WiredFloor, frozen=True, kw_only=True):
    use = "analogue"
    delay_ticks = 0

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Volts(pads, faults, self)


class _Volts(FloorOutputs):
    def put(self, gpio: int, darkness: float) -> None:
        self.at_least(gpio, ADC_FULL_SCALE_V * darkness)
