"""Two infrared receivers, which count the bursts of the dock's beacon."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated

import numpy as np
from msgspec import Meta

from foreflex_fw.core.board import BEACON_MAX
from foreflex_sim.arenas.arena import Change
from foreflex_sim.modelling import (
    Circuit,
    Header,
    Pads,
    Pair,
    Part,
    Pin,
    Reading,
    Sampled,
    Scene,
    Sensor,
    Sheets,
    Step,
    Tester,
    Wire,
)
from foreflex_sim.modelling.circuit import SIDES, paired_faults
from foreflex_sim.modelling.part import Delay, Period
from foreflex_sim.modelling.selftest import REFLASH

PEAK = 8.9
HEIGHT_M = 0.05
CYCLE_US = 40_000
BURST_S, GAP_S = 0.0006, 0.0014


class BeaconReceivers(Part, frozen=True, kw_only=True):
    """With no pins, only the simulated robot has them."""

    beacon: Pair | None = None  # left, right
    bearing_deg: Annotated[float, Meta(ge=0, le=90)] = 34.0  # to either side
    reach_m: Annotated[float, Meta(ge=0.3, le=10)] = 3.0
    period_s: Period = 0.04
    delay_s: Delay = 0.02
    noise_counts: Annotated[float, Meta(ge=0, le=8)] = 0.4

    gives = ("beacon",)
    seeks = "dock"
    noises = ("noise_counts",)
    varies = "noise_counts", "delay_s"
    cures = {
        "beacon unheard": "power the dock, run `foreflex flash --dock` on it, and check its LEDs",
        "receiver dead": "check its three wires, and that nothing covers it",
        "receivers swapped": f"swap their signal wires, or the two pins of beacon {REFLASH}",
        "receivers alike": "turn them further apart, and keep a screen between them",
    }

    def readings(self) -> list[Reading]:
        help = f"Bursts heard, 0 to {BEACON_MAX}"
        return [
            Reading(f"beacon_{side}", "beacon", help=help, mount={"bearing_deg": bearing_deg})
            for side, bearing_deg in zip(SIDES, (self.bearing_deg, -self.bearing_deg), strict=True)
        ]

    def sensor(self, scene: Scene) -> Sensor:
        return _Counts(scene, self)

    def pins(self) -> Iterator[Pin]:
        return self.pins_of("beacon", SIDES, "pio")

    @property
    def fitted(self) -> bool:
        return self.beacon is not None

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Bursts(pads, faults, self)

    def faults(self) -> list[str]:
        return paired_faults("receiver", "dead")

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"beacon unheard": {"beacon_left": 0, "beacon_right": 0}}

    def selftest(self, test: Tester) -> None:
        heard = []
        for side, other in SIDES, SIDES[::-1]:
            prompt = (
                "Stand the robot 1 m from the lit dock, with the dock 45 degrees to its "
                f"{side}, and press Enter"
            )
            step = Step(f"{side} beacon", prompt, {f"beacon_{side}": 6, f"beacon_{other}": 2})
            if not (seen := test.after(step)):
                test.skip("receivers")
                return
            heard.append([seen[f"beacon_{each}"].mean() for each in SIDES])
        deaf = [side for side, most in zip(SIDES, np.max(heard, 0), strict=True) if most < 0.5]
        leftwards = heard[0][0] - heard[0][1] - (heard[1][0] - heard[1][1])
        if deaf:
            faults = ["beacon unheard" if deaf[1:] else f"{deaf[0]} receiver dead"]
        else:
            faults = ["receivers alike"] * bool(abs(leftwards) < 1)
            faults += ["receivers swapped"] * bool(leftwards <= -1)
        test.note("receivers", faults)

    def wires(self, header: Header) -> Sheets:
        wires = []
        for side in SIDES:
            receiver = f"{side.capitalize()} TSSP58038"
            wires.append(Wire(header.gpio(f"beacon {side}"), (receiver, "1 OUT"), "green"))
            wires += header.feed(receiver, "3 VS", "2 GND")
        return {"docking": wires}


class _Counts(Sampled):
    """Counts fall with distance and with the cosine of the bearing. Obstacles hide the beacon."""

    holds = True

    def __init__(self, scene: Scene, part: BeaconReceivers) -> None:
        super().__init__(scene, part, (0, 0))
        self.bearings_rad = [math.radians(part.bearing_deg), -math.radians(part.bearing_deg)]

    def measure(self) -> list[int]:
        scene, dock = self.scene, self.scene.arena.dock
        x_m, y_m, heading_rad = scene.pose
        strength = bearing_rad = 0.0
        if dock and scene.world.in_sight((x_m, y_m, HEIGHT_M), (*dock.at_m, HEIGHT_M)):
            dx_m, dy_m = dock.at_m[0] - x_m, dock.at_m[1] - y_m
            strength = PEAK * max(0, 1 - math.hypot(dx_m, dy_m) / self.part.reach_m)
            bearing_rad = math.atan2(dy_m, dx_m) - heading_rad
        counts = []
        for own_rad in self.bearings_rad:
            heard = strength * math.cos(bearing_rad - own_rad)
            count = int((heard if heard > 0 else 0) + scene.rng.gauss(0, self.part.noise_counts))
            counts.append(0 if count < 0 else count if count < BEACON_MAX else BEACON_MAX)
        return counts

    def change(self, change: Change) -> None:
        if change.swap_receivers:
            self.bearings_rad.reverse()

    def mend(self) -> None:
        self.bearings_rad.sort(reverse=True)


class _Bursts(Circuit):
    """A whole cycle of the beacon is played to the state machine at once."""

    def __init__(self, pads: Pads, faults: set[str], part: BeaconReceivers) -> None:
        super().__init__(pads, faults, part)
        self.due_us = 0

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        if self.pads.now_us < self.due_us:
            return
        self.due_us += CYCLE_US
        for side, gpio in enumerate(self.crossed("receivers", self.part.beacon)):
            bursts = int(self.through("receiver", side, readings[f"beacon_{SIDES[side]}"]))
            for _ in range(bursts):
                self.pads.hold({gpio: 0}, BURST_S)
                self.pads.hold({gpio: 1}, GAP_S)
            self.pads.hold({gpio: 1}, CYCLE_US / 1e6 - bursts * (BURST_S + GAP_S))
