"""Two switches behind a bumper round the front half of the body, split in the middle."""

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
    Step,
    Tester,
    Wire,
)
from foreflex_sim.modelling.circuit import SIDES, paired_faults
from foreflex_sim.modelling.selftest import REFLASH, mostly

OVERLAP_RAD = math.radians(10)  # a hit this close to dead ahead presses both


class Bumpers(Part, frozen=True, kw_only=True):
    bumpers: Pair | None = None  # left, right; each closes to ground

    gives = ("contact",)
    test_order = 35
    cures = {
        "bumper dead": (
            "check that the bumper closes its switch, and the wires to its pin and ground"
        ),
        "bumper stuck": (
            "free the bumper, and wire its switch by COM and NO, with no short to ground"
        ),
        "bumper reversed": "move the switch's wire from its NC terminal to NO",
        "bumpers swapped": f"swap their signal wires, or the two pins of bumpers {REFLASH}",
    }

    def readings(self) -> list[Reading]:
        return [
            Reading(f"bumper_{side}", "contact", help="1 while pressed", mount={"bearing_deg": deg})
            for side, deg in zip(SIDES, (45, -45), strict=True)
        ]

    def sensor(self, scene: Scene) -> Sensor:
        return _Halves(scene, self)

    def pins(self) -> Iterator[Pin]:
        return self.pins_of("bumpers", SIDES)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Switches(pads, faults, self)

    def faults(self) -> list[str]:
        return paired_faults("bumper", "reversed", "dead")

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"left bumper stuck": {"bumper_left": 1}}

    def selftest(self, test: Tester) -> None:
        closed = {side: mostly(test.at_rest, f"bumper_{side}") for side in SIDES}
        faults, skipped = [], False
        for side, other in SIDES, SIDES[::-1]:
            prompt = f"Hold the {side} bumper in and press Enter"
            seen = test.after(Step(f"{side} bumper", prompt, {f"bumper_{side}": 1}))
            skipped |= not seen
            moved = [s for s in (side, other) if seen and mostly(seen, f"bumper_{s}") != closed[s]]
            if moved:
                faults += ["bumpers swapped"] * (moved[0] != side)
                faults += [f"{side} bumper reversed"] * closed[moved[0]]
            elif closed[side] or seen:
                faults.append(f"{side} bumper {'stuck' if closed[side] else 'dead'}")
        if skipped and not faults:
            test.skip("bumpers", "neither is stuck, but they were not pressed")
        else:
            test.note("bumpers", faults)

    def wires(self, header: Header) -> Sheets:
        wires: list[Wire] = []
        for side in SIDES:
            switch = f"{side.capitalize()} bumper switch"
            wires += header.switch(f"bumpers {side}", switch, "NO", "COM")
        return {"switches": wires}


class _Halves(Sensor):
    """A touch on the back half of the body is not felt."""

    def read(self) -> tuple[int, int]:
        left = right = 0
        for at_m in self.scene.touches:
            x_m, y_m, heading_rad = self.scene.pose
            bearing_rad = math.remainder(
                math.atan2(at_m[1] - y_m, at_m[0] - x_m) - heading_rad, math.tau
            )
            left |= -OVERLAP_RAD <= bearing_rad <= math.pi / 2
            right |= -math.pi / 2 <= bearing_rad <= OVERLAP_RAD
        return left, right


class _Switches(Circuit):
    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for side, gpio in zip(SIDES, self.crossed("bumpers", self.part.bumpers), strict=True):
            closed = readings[f"bumper_{side}"] ^ (f"{side} bumper reversed" in self.faults)
            self.switch(gpio, closed and f"{side} bumper dead" not in self.faults)
