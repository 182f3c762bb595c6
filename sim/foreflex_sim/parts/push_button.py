"""The button that starts and stops a run. In the simulator nobody presses it."""

from collections.abc import Mapping

from foreflex_sim.modelling import (
    Circuit,
    Header,
    Pads,
    Part,
    Pin,
    Reading,
    Scene,
    Sensor,
    Sheets,
    Step,
    Tester,
)
from foreflex_sim.modelling.selftest import mostly

PRESS = Step("button", "Hold the start button down and press Enter", {"button": 1})


class PushButton(Part, frozen=True, kw_only=True):
    button: int | None = None  # it closes to ground

    gives = ("button",)
    test_order = 30
    cures = {
        "button dead": "check the wires to its pin and to ground",
        "button stuck": "free it, or wire it by two legs that only a press joins",
    }

    def readings(self) -> list[Reading]:
        return [Reading("button", "button", help="1 while pressed")]

    def sensor(self, scene: Scene) -> Sensor:
        return _Untouched(scene, self)

    def pins(self) -> list[Pin]:
        return [Pin("button", self.button)]

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Switch(pads, faults, self)

    def faults(self) -> list[str]:
        return ["button dead"]

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"button stuck": {"button": 1}}

    def selftest(self, test: Tester) -> None:
        if mostly(test.at_rest, "button"):
            test.note("button", ["button stuck"])
            test.keep_still()
        elif seen := test.after(PRESS):
            test.note("button", [] if mostly(seen, "button") else ["button dead"])
        else:
            test.skip("button")

    def wires(self, header: Header) -> Sheets:
        return {"switches": [*header.switch("button", "Button", "one leg", "diagonal leg")]}


class _Untouched(Sensor):
    def read(self) -> tuple[int]:
        return (0,)


class _Switch(Circuit):
    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        self.switch(self.part.button, readings["button"] and "button dead" not in self.faults)
