"""A row of floor sensors with one pin each: their faults and their self-test."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from foreflex_sim.modelling.circuit import Circuit
from foreflex_sim.modelling.floor_sensors import BLACK, FloorSensors
from foreflex_sim.modelling.selftest import REFLASH, Step, Tester
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.wiring import Pin, Use

LEAST_CONTRAST = 0.15


class WiredFloor(FloorSensors, frozen=True, kw_only=True):
    floor: tuple[int, ...] | None = None  # in the order of positions_m

    use: ClassVar[Use]
    test_order = 45
    cures = {
        "floor sensor dead": "check its wires, wipe it, and bring it within 5 mm of the floor",
        "floor sensors swapped": f"put their wires in order, or reorder floor {REFLASH}",
    }

    def pins(self) -> Iterator[Pin]:
        if self.floor is None:
            yield Pin("floor", None)
        for at, gpio in enumerate(self.floor or ()):
            yield Pin(f"floor {at}", gpio, self.use, shared="reflectance")

    def check_pins(self) -> None:
        if self.floor and len(set(self.floor)) < len(self.floor):
            raise ValueError(f"floor is {list(self.floor)}; give each sensor a pin of its own")

    def check_built(self, vehicle: Vehicle) -> None:
        pins, sensors = len(self.floor or ()), len(self.positions_m)
        if pins != sensors:
            raise ValueError(f"floor lists {pins} and positions_m {sensors}; give each one pin")

    def faults(self) -> list[str]:
        dead = [f"#{at} floor sensor dead" for at in range(len(self.positions_m))]
        return [*dead, "floor sensors swapped"]

    def selftest(self, test: Tester) -> None:
        names = [reading.name for reading in self.readings()]
        lefts_m = [left_m for _, left_m in self.positions_m]
        leftmost, rightmost = lefts_m.index(max(lefts_m)), lefts_m.index(min(lefts_m))
        levels = []
        for name, under, dark in (
            ("white", "white paper under all the floor sensors", []),
            ("black", "black tape under all the floor sensors", names),
            ("left", "black tape under only the leftmost floor sensor", [names[leftmost]]),
        ):
            readings = dict.fromkeys(names, BLACK // 10) | dict.fromkeys(dark, BLACK * 9 // 10)
            prompt = f"Stand the robot with {under}, and press Enter"
            if not (seen := test.after(Step(f"{name} floor", prompt, readings))):
                test.skip("floor sensors")
                return
            levels.append(np.array([np.median(seen[each]) for each in names]))
        white, black, left = levels
        dead = np.flatnonzero(black - white < LEAST_CONTRAST)
        swapped = (left - white)[rightmost] > (left - white)[leftmost] + LEAST_CONTRAST
        faults = [f"#{at} floor sensor dead" for at in dead]
        test.note("floor sensors", faults + ["floor sensors swapped"] * bool(swapped))


class FloorOutputs(Circuit):
    """A dead sensor sees white."""

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for at, gpio in enumerate(self.crossed("floor sensors", self.part.floor)):
            dead = self.faults and f"#{at} floor sensor dead" in self.faults
            self.put(gpio, 0 if dead else readings[f"floor_{at}"] / BLACK)

    def put(self, gpio: int, darkness: float) -> None:
        raise NotImplementedError
