"""Being on the dock: a reflectance sensor sees its dark pad, or a charger pulls a pin low."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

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
    Wire,
)
from foreflex_sim.modelling.selftest import REFLASH, mostly

PAD_V, FLOOR_V = 3.0, 0.6
ON = Step("on pad", "Stand the robot on the dock's pad and press Enter", {"on_dock": 1})
OFF = Step("off pad", "Stand the robot on the bare floor and press Enter")


class DockSensor(Part, frozen=True, kw_only=True):
    """With neither pin, only the simulated robot has it."""

    floor: int | None = None  # it reads higher on the pad
    floor_dark_v: Annotated[float, Meta(ge=0.3, le=3.2)] = 2.5
    charger: int | None = None  # a charger's status output

    gives = ("dock",)
    seeks = "dock"
    cures = {
        "dock sensor dead": f"check its wires and the pad, or lower floor_dark_v {REFLASH}",
        "dock sensor stuck": (
            f"bring it within 3 mm of a pale floor, or raise floor_dark_v {REFLASH}"
        ),
    }

    def readings(self) -> list[Reading]:
        return [Reading("on_dock", "dock", help="1 on the dock")]

    def sensor(self, scene: Scene) -> Sensor:
        return _Pad(scene, self)

    def pins(self) -> list[Pin]:
        either = (
            Pin("floor", self.floor, "analogue", shared="reflectance"),
            Pin("charger", self.charger),
        )
        return [pin for pin in either if pin.gpio is not None]

    @property
    def fitted(self) -> bool:
        return bool(self.pins())

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Outputs(pads, faults, self)

    def faults(self) -> list[str]:
        return ["dock sensor dead"]

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"dock sensor stuck": {"on_dock": 1}}

    def selftest(self, test: Tester) -> None:
        if not ((on := test.after(ON)) and (off := test.after(OFF))):
            test.skip("dock sensor")
        elif mostly(off, "on_dock"):
            test.note("dock sensor", ["dock sensor stuck"])
        else:
            test.note("dock sensor", [] if mostly(on, "on_dock") else ["dock sensor dead"])

    def wires(self, header: Header) -> Sheets:
        if not header.needs_wire("floor"):
            return {}
        signal = Wire(header.gpio("floor"), ("QTR-1A", "OUT"), "yellow")
        return {"docking": [signal, *header.feed("QTR-1A", "VIN")]}


class _Pad(Sensor):
    def read(self) -> tuple[int]:
        return (self.scene.on_pad,)


class _Outputs(Circuit):
    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        docked = readings["on_dock"] and "dock sensor dead" not in self.faults
        if self.part.charger is not None:
            self.switch(self.part.charger, docked)
        if self.part.floor is not None:
            self.pads.volts.setdefault(self.part.floor, FLOOR_V)
            self.at_least(self.part.floor, PAD_V * docked)
