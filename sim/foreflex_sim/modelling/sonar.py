"""What an HC-SR04 hears, be it fixed or on a servo."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from foreflex_fw.core.board import RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_sim.modelling.circuit import Circuit, Pads, Pulse
from foreflex_sim.modelling.part import Delay, Share
from foreflex_sim.modelling.ranging import RangeFinders
from foreflex_sim.modelling.selftest import Tester
from foreflex_sim.modelling.sensor import Sampled, Scene
from foreflex_sim.modelling.wires import Header, Sheets, Wire, across
from foreflex_sim.wiring import Pin
from foreflex_sim.world.bullet import Vector

RAYS = 9  # across the cone
NEAREST_M = 0.02  # a nearer echo is back before the sensor listens
SUNK_M = 0.005
BLOCKED_M = 0.04
US_PER_MM = 5.83
BURST_US = 460  # from the trigger until the echo pin rises
NO_ECHO_US = 38_000


class Sonar(RangeFinders, frozen=True, kw_only=True):
    trigger: int | None = None
    echo: int | None = None
    cone_deg: Annotated[float, Meta(ge=0, le=60)] = 30.0
    slant_deg: Annotated[float, Meta(ge=10, le=90)] = 35.0  # a flat face further off square is mute
    setback_m: Annotated[float, Meta(ge=0, le=0.1)] = 0.005  # from the body's edge
    reach_m: Annotated[float, Meta(ge=0.1, le=1.9)] = 1.9
    period_s: Annotated[float, Meta(ge=0.06, le=0.2)] = 0.06  # so that old echoes have died away
    delay_s: Delay = 0.02
    noise_m: Annotated[float, Meta(ge=0, le=0.2)] = 0.003
    invalid_share: Share = 0.02  # echoes that it misses. It cannot tell, and reports nothing near.

    cures = {
        "sonar dead": "check its power, and that trigger and echo are not swapped",
        "sonar blocked": "see that no wire or part of the robot is before it",
        "sonar deaf": "aim it outwards and level, and check its supply",
    }

    def pins(self) -> Iterator[Pin]:
        yield Pin("trigger", self.trigger, "pio")
        yield Pin("echo", self.echo, "pio")

    def settings(self) -> dict[str, float]:
        return {"body.cone_deg": self.cone_deg}

    def faults(self) -> list[str]:
        return ["sonar dead", "sonar deaf"]

    def held_faults(self) -> dict[str, dict[str, int]]:
        return {"sonar blocked": {reading.name: 25 for reading in self.readings()}}

    def wires(self, header: Header) -> Sheets:
        """It runs on 5 V, so its echo is divided for the pin."""
        name, echo = "HC-SR04", header.gpio("echo")
        wires = [
            Wire(header.supply, (name, "VCC"), "red"),
            Wire(header.ground, (name, "GND"), "black"),
            Wire(header.gpio("trigger"), (name, "TRIG"), "blue"),
            Wire(echo, ("R4 1 kohm", "a"), "yellow"),
            Wire(("R4 1 kohm", "b"), (name, "ECHO"), "yellow"),
            *across("R5 2 kohm", echo, header.ground),
        ]
        return {"sonar": wires}


class Pings(Sampled):
    """The nearest echo in the cone. Sound glances off a slanted face, but not out of a corner."""

    def __init__(self, scene: Scene, part: Sonar) -> None:
        super().__init__(scene, part, [RANGE_NO_NEWS] * len(part.bearings_deg))
        self.least_cosine = math.cos(math.radians(max(part.slant_deg - part.cone_deg / 2, 5)))
        self.cones = [
            self._cone(*each) for each in zip(part.bearings_deg, part.rims_deg, strict=True)
        ]

    def _cone(
        self, bearing_deg: float, rim_deg: float
    ) -> tuple[list[Vector], list[Vector], list[float]]:
        part, rim_rad = self.part, math.radians(rim_deg)
        out_m = self.scene.vehicle.body.rim_m(rim_rad) - part.setback_m
        x_m, y_m = out_m * math.cos(rim_rad), out_m * math.sin(rim_rad)
        angles_rad = [
            math.radians(bearing_deg + part.cone_deg * (ray / (RAYS - 1) - 0.5))
            for ray in range(RAYS)
        ]
        starts_m, ends_m = (
            [(x_m + along_m * math.cos(a), y_m + along_m * math.sin(a), 0.0) for a in angles_rad]
            for along_m in (-SUNK_M, part.reach_m)
        )
        return starts_m, ends_m, angles_rad

    def measure(self) -> list[int]:
        return [self.ping(0)]

    def ping(self, cone: int) -> int:
        part, rng, heading_rad = self.part, self.scene.rng, self.scene.pose[2]
        starts_m, ends_m, angles_rad = self.cones[cone]
        hits = self.scene.world.strike(starts_m, ends_m)
        shares = [
            share
            for (share, _, normal), angle_rad in zip(hits, angles_rad, strict=True)
            if share < 1 and _facing(normal, heading_rad + angle_rad) >= self.least_cosine
        ]
        shares += [
            max(one[0], other[0])
            for one, other in pairwise(hits)
            if one[2] != other[2] and max(one[0], other[0]) < 1 and _is_corner(*one[1:], *other[1:])
        ]
        luck = rng.random()
        if luck > 1 - part.false_share:
            return int(1000 * rng.uniform(NEAREST_M, part.reach_m))
        if not shares or luck < part.invalid_share:
            return RANGE_NOTHING
        range_m = min(shares) * (part.reach_m + SUNK_M) - SUNK_M + rng.gauss(0, part.noise_m)
        return round(1000 * range_m) if range_m >= NEAREST_M else RANGE_NOTHING


def _facing(normal: Sequence[float], ray_rad: float) -> float:
    return abs(normal[0] * math.cos(ray_rad) + normal[1] * math.sin(ray_rad))


def _is_corner(at_m: Vector, normal: Vector, next_m: Vector, next_normal: Vector) -> bool:
    """Whether two hits lie on faces that look at each other, about at a right angle."""
    x_m, y_m = next_m[0] - at_m[0], next_m[1] - at_m[1]
    square = abs(normal[0] * next_normal[0] + normal[1] * next_normal[1]) < 0.2
    before_m = x_m * normal[0] + y_m * normal[1], -x_m * next_normal[0] - y_m * next_normal[1]
    hollow = min(before_m) > -1e-4  # a ray may hit the corner itself
    return square and hollow and math.hypot(x_m, y_m) < 0.15


class Echo(Circuit):
    """After each trigger, the echo pin is high for as long as the sound is under way."""

    def __init__(self, pads: Pads, faults: set[str], part: Sonar) -> None:
        super().__init__(pads, faults, part)
        self.names = [reading.name for reading in part.readings()]
        self.ranges_mm = [RANGE_NOTHING] * len(self.names)
        assert part.echo is not None
        pads.gpio.outside[part.echo] = 0

    def aim(self) -> int:
        """Which of the bearings it faces."""
        return 0

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        for at, name in enumerate(self.names):
            if readings[name] >= 0:
                self.ranges_mm[at] = readings[name]
        range_mm = RANGE_NOTHING if "sonar deaf" in self.faults else self.ranges_mm[self.aim()]
        high_us = NO_ECHO_US if range_mm == RANGE_NOTHING else US_PER_MM * range_mm
        if "sonar dead" in self.faults:
            self.pads.pulses.pop(self.part.echo, None)
        else:
            self.pads.pulses[self.part.echo] = Pulse(self.part.trigger, BURST_US, high_us)


def answers(test: Tester, name: str) -> bool:
    """The first step of a sonar's self-test, on the reading that it gives at rest."""
    ranges_m = test.at_rest[name]
    if not len(news_m := ranges_m[ranges_m >= 0]):
        test.keep_still()
        return test.note("sonar", ["sonar dead"])
    return bool((news_m > BLOCKED_M).any()) or test.note("sonar", ["sonar blocked"])
