"""Reflectance sensors that drain a capacitor, more slowly on black, as on the 3pi+ or a QTR-RC."""

from collections.abc import Iterator

from foreflex_fw.core.board import DECAY_US, DECAY_WORDS, decay_samples_a_word
from foreflex_sim.modelling import Circuit, Pads, Pin
from foreflex_sim.modelling.circuit import Pulse
from foreflex_sim.modelling.floor_sensors import BLACK
from foreflex_sim.modelling.wired_floor import FloorOutputs, WiredFloor

MOST_PINS = 8


class RcFloor(WiredFloor, frozen=True, kw_only=True):
    emitter: int | None = None  # high lights it; None if it is always lit

    use = "pio"

    def pins(self) -> Iterator[Pin]:
        yield from super().pins()
        if self.emitter is not None:  # it is released between measurements
            yield Pin("floor emitter", self.emitter, "pio", shared="battery")

    def check_pins(self) -> None:
        super().check_pins()
        if self.floor and not max(self.floor) - min(self.floor) < len(self.floor) <= MOST_PINS:
            raise ValueError(f"floor is {list(self.floor)}; use up to {MOST_PINS} pins in a row")

    def raw(self, darkness: float) -> int:
        """The driver looks at the pins only so many times."""
        if not self.floor:
            return super().raw(darkness)
        samples = DECAY_WORDS * decay_samples_a_word(len(self.floor))
        return min(max(round(darkness * samples), 0), samples) * BLACK // samples

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Decays(pads, faults, self)


class _Decays(FloorOutputs):
    def put(self, gpio: int, darkness: float) -> None:
        self.pads.gpio.outside[gpio] = 0
        self.pads.pulses[gpio] = Pulse(gpio, 0, DECAY_US * darkness, self.part.emitter)
