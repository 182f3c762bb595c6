"""The 3pi+'s bumpers: each flap of its skirt mirrors infrared light onto an RC-timed sensor."""

from collections.abc import Iterator, Mapping

from foreflex_sim.modelling import Circuit, Header, Pads, Part, Pin, Sheets
from foreflex_sim.modelling.circuit import SIDES, Pulse
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.parts.bumpers import Bumpers

FREE_US, PRESSED_US = 300, 800  # estimates; Pololu's threshold is 160% of the first


class IrBumpers(Bumpers, frozen=True, kw_only=True):
    emitter: int | None = None  # high lights it

    cures = {
        "bumper dead": "leave the bumpers free while the robot starts, and seat the skirt",
        "bumper stuck": "free the skirt's flap, wipe it, and switch the robot off and on",
        "bumpers swapped": f"swap the two pins of bumpers {REFLASH}",
    }

    def pins(self) -> Iterator[Pin]:
        yield from self.pins_of("bumpers", SIDES, "pio")
        yield Pin("bumpers emitter", self.emitter, "pio")

    def check_pins(self) -> None:
        if self.bumpers and abs(self.bumpers[0] - self.bumpers[1]) != 1:
            raise ValueError(f"bumpers is {list(self.bumpers)}; use two neighbouring pins")

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Flaps(pads, faults, self)

    def faults(self) -> list[str]:
        return ["bumpers swapped", *(f"{side} bumper dead" for side in SIDES)]

    def wires(self, header: Header) -> Sheets:
        return Part.wires(self, header)


class _Flaps(Circuit):
    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for side, gpio in zip(SIDES, self.crossed("bumpers", self.part.bumpers), strict=True):
            pressed = readings[f"bumper_{side}"] and f"{side} bumper dead" not in self.faults
            high_us = PRESSED_US if pressed else FREE_US
            self.pads.gpio.outside[gpio] = 0
            self.pads.pulses[gpio] = Pulse(gpio, 0, high_us, self.part.emitter)
