"""The battery's voltage, through two resistors."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from msgspec import Meta

from foreflex_base.errors import ForeflexError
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
    Tester,
    Wire,
)
from foreflex_sim.modelling.selftest import REFLASH
from foreflex_sim.modelling.wires import POWER, across
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.wiring import ADC_FULL_SCALE_V

FRESH = 1.2  # a charged cell's voltage over its nominal one
HIGHEST_V = 6.6  # four new alkaline cells, fitted in place of NiMH
FOOT_KOHM = 10


class BatteryDivider(Part, frozen=True, kw_only=True):
    battery: int | None = None
    battery_divider: Annotated[float, Meta(ge=1, le=20)] | None = None  # volts a volt at the pin

    gives = ("battery",)
    test_order = 10
    cures = {
        "low battery": "switch the robot on, and charge or replace the cells",
        "battery misread": f"check the divider's resistors, or correct battery_divider {REFLASH}",
    }

    def readings(self) -> list[Reading]:
        return [Reading("battery_v", "battery", 1000, "V", "Real battery voltage")]

    def sensor(self, scene: Scene) -> Sensor:
        return _Voltmeter(scene, self)

    def pins(self) -> list[Pin]:
        return [Pin("battery", self.battery, "analogue", shared="battery")]

    def check_built(self, vehicle: Vehicle) -> None:
        if self.battery_divider is None:
            raise ValueError("battery_divider is missing; add it")
        pin_v = FRESH * vehicle.battery.nominal_v / self.battery_divider
        if pin_v > ADC_FULL_SCALE_V:
            raise ValueError(
                f"a fresh battery would put {pin_v:.1f} V on the battery pin, which takes "
                f"{ADC_FULL_SCALE_V} V; fit a larger divider, and correct battery_divider"
            )

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Divider(pads, faults, self)

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"low battery": {"battery_v": 3700}}

    def selftest(self, test: Tester) -> None:
        volts = float(np.median(test.at_rest["battery_v"]))
        low = volts < test.settings["safety.low_battery_v"]
        high = volts > 1.5 * test.vehicle.battery.nominal_v
        faults = ["low battery"] if low else ["battery misread"] * high
        if not test.note("battery", faults, f"{volts:.2f} V"):
            test.keep_still()

    def wires(self, header: Header) -> Sheets:
        divider = self.battery_divider
        if not (divider and header.needs_wire("battery")):
            return {}
        if HIGHEST_V / divider > ADC_FULL_SCALE_V:
            raise ForeflexError(
                f"battery_divider {divider:g} puts over {ADC_FULL_SCALE_V} V on the pin with new "
                f"cells; use {HIGHEST_V / ADC_FULL_SCALE_V:g} or more"
            )
        top, pin = f"R1 {(divider - 1) * FOOT_KOHM:g} kohm", header.gpio("battery")
        wires = [Wire(POWER, (top, "a"), "red"), Wire((top, "b"), pin, "yellow")]
        for part in f"R2 {FOOT_KOHM} kohm", "C2 100 nF":
            wires += across(part, pin, header.ground)
        return {"power": wires}


class _Voltmeter(Sensor):
    def read(self) -> tuple[int]:
        return (int(1000 * self.scene.motors.battery_v),)


class _Divider(Circuit):
    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        self.pads.volts[self.part.battery] = (
            readings["battery_v"] / 1000 / self.part.battery_divider
        )
