"""What every kind of range sensor has in common: a cone on the rim for each bearing."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from foreflex_base.arrays import Floats
from foreflex_fw.core.board import MOST_RANGES, RANGE_INVALID, RANGE_NO_NEWS, RANGE_NOTHING
from foreflex_fw.core.layout import BEHIND, sectors
from foreflex_sim.modelling.part import Delay, Name, Part, Period, Reading, Share
from foreflex_sim.modelling.selftest import Step, Tester
from foreflex_sim.modelling.sensor import Sampled, Scene
from foreflex_sim.world.bullet import Vector

RAYS = 5  # across each cone
SUNK_M = 0.02  # rays start inside the shell, so that they see what it is pressed against
HAND_M = 0.15
BLOCKED_M = 0.015
HELP = "2: nothing in reach; -0.001: no news; -0.002: invalid"
Bearing = Annotated[float, Meta(ge=-180, le=180)]


class RangeFinders(Part, frozen=True, kw_only=True):
    bearings_deg: Annotated[tuple[Bearing, ...], Meta(min_length=1, max_length=MOST_RANGES)]
    names: tuple[Name, ...] | None = None  # for their signals, in place of the usual ones
    cone_deg: Annotated[float, Meta(ge=0, le=60)] = 18.0
    reach_m: Annotated[float, Meta(ge=0.1, le=1.9)] = 1.2
    period_s: Period = 0.04
    delay_s: Delay = 0.02
    noise_m: Annotated[float, Meta(ge=0, le=0.2)] = 0.005
    invalid_share: Share = 0.02
    false_share: Share = 0.001  # measurements that are wrong, but pass as valid

    gives = ("ranges",)
    noises = "noise_m", "invalid_share", "false_share"
    varies = "noise_m", "delay_s"
    test_order = 20

    def __post_init__(self) -> None:
        if self.names is not None and len(self.names) != len(self.bearings_deg):
            raise ValueError("names and bearings_deg differ in length; give each sensor a name")

    @property
    def labels(self) -> list[str]:
        """Left, centre and right if that tells them apart, or else their numbers from 0."""
        facing = sectors([round(bearing) for bearing in self.bearings_deg])
        if self.names:
            return list(self.names)
        if BEHIND in facing or len(set(facing)) < len(facing):
            return [str(number) for number in range(len(facing))]
        return [("left", "centre", "right")[sector] for sector in facing]

    @property
    def rims_deg(self) -> tuple[float, ...]:
        """Where on the body's edge each sits, as seen from the middle of the axle."""
        return self.bearings_deg

    def readings(self) -> list[Reading]:
        cone = {"cone_deg": self.cone_deg, "reach_m": self.reach_m}
        return [
            Reading(
                f"range_{label}_m",
                "ranges",
                1000,
                "m",
                HELP,
                no_news=RANGE_NO_NEWS,
                mount={"bearing_deg": bearing_deg, **cone}
                | ({"rim_deg": rim_deg} if rim_deg != bearing_deg else {}),
                nothing=RANGE_NOTHING,
            )
            for label, bearing_deg, rim_deg in zip(
                self.labels, self.bearings_deg, self.rims_deg, strict=True
            )
        ]

    def settings(self) -> dict[str, float]:
        side_deg = min(max(*map(abs, self.bearings_deg), 10), 80)
        return {"body.side_sensor_deg": side_deg, "body.cone_deg": self.cone_deg}

    def sensor(self, scene: Scene) -> Sampled:
        return Cones(scene, self)

    def held_faults(self) -> dict[str, dict[str, int]]:
        last, middle = self.labels[-1], self.labels[len(self.labels) // 2]
        return {
            f"{last} range blocked": {f"range_{last}_m": 4},
            f"{middle} range blind": {f"range_{middle}_m": RANGE_NOTHING},
        }

    def selftest(self, test: Tester) -> None:
        faults, sound, skipped = [], {}, False
        for label, bearing_deg in zip(self.labels, self.bearings_deg, strict=True):
            ranges_mm = np.rint(1000 * test.at_rest[f"range_{label}_m"])
            news_mm = ranges_mm[ranges_mm != RANGE_NO_NEWS]
            if not len(news_mm):
                faults.append(f"{label} range dead")
                test.keep_still()
            elif (news_mm < 1000 * BLOCKED_M).all():
                faults.append(f"{label} range blocked")
            else:
                sound[label] = bearing_deg
        for label, bearing_deg in sound.items():
            which = f"the {label} range sensor"
            if label.isdigit():
                side = "left" if bearing_deg > 0 else "right"
                which = f"the range sensor that looks {abs(bearing_deg):g} degrees {side}"
            prompt = f"Hold a hand 5 cm before {which} and press Enter"
            if not (seen := test.after(Step(f"{label} range", prompt, {f"range_{label}_m": 50}))):
                skipped = True
                continue
            near = [each for each in sound if median_range_m(seen[f"range_{each}_m"]) < HAND_M]
            if label not in near:
                faults.append("ranges swapped" if near else f"{label} range blind")
        test.note("range sensors", faults, "all answer; their places were not checked" * skipped)


def median_range_m(ranges_m: Floats) -> float:
    valid_m = [metres for metres in ranges_m if metres >= 0]
    return float(np.median(valid_m)) if valid_m else math.inf


class Cones(Sampled):
    """Each reports the nearest hit in its cone, in millimetres from the rim."""

    def __init__(self, scene: Scene, part: RangeFinders) -> None:
        no_news = [RANGE_NO_NEWS] * len(part.bearings_deg)
        super().__init__(scene, part, no_news)
        self.starts_m: list[Vector] = []
        self.ends_m: list[Vector] = []
        for bearing_rad in map(math.radians, part.bearings_deg):
            radius_m = scene.vehicle.body.rim_m(bearing_rad)
            x_m, y_m = radius_m * math.cos(bearing_rad), radius_m * math.sin(bearing_rad)
            for ray in range(RAYS):
                angle_rad = bearing_rad + math.radians(part.cone_deg) * (ray / (RAYS - 1) - 0.5)
                cos, sin = math.cos(angle_rad), math.sin(angle_rad)
                for points_m, along_m in (self.starts_m, -SUNK_M), (self.ends_m, part.reach_m):
                    points_m.append((x_m + along_m * cos, y_m + along_m * sin, 0))

    def measure(self) -> list[int]:
        part, rng = self.part, self.scene.rng
        clear = self.scene.world.cast(self.starts_m, self.ends_m)
        ranges_mm = []
        for first in range(0, len(clear), RAYS):
            share = min(clear[first : first + RAYS])
            luck = rng.random()
            if luck < part.invalid_share:
                ranges_mm.append(RANGE_INVALID)
            elif luck > 1 - part.false_share:
                ranges_mm.append(int(1000 * part.reach_m * rng.random()))
            elif share >= 1:
                ranges_mm.append(RANGE_NOTHING)
            else:
                range_m = share * (part.reach_m + SUNK_M) - SUNK_M + rng.gauss(0, part.noise_m)
                ranges_mm.append(round(1000 * range_m) if range_m > 0 else 0)
        return ranges_mm
