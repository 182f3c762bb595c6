"""Models of the range sensors, the beacon receivers and the bumpers."""

import math
import random
from collections import deque
from typing import Generic, TypeVar

from foreflex_fw.core.board import BEACON_MAX, RANGE_INVALID, RANGE_NOTHING
from foreflex_sim.arenas.arena import Dock
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.profile import Beacon, Ranges
from foreflex_sim.world.bullet import Vector
from foreflex_sim.world.world import World

RAYS = 5  # across each cone
SUNK_M = 0.02  # rays start inside the shell, so that they see what it is pressed against
BEACON_PEAK = 8.9
BEACON_HEIGHT_M = 0.05
BUMPER_OVERLAP_RAD = math.radians(10)  # a hit this close to dead ahead presses both
T = TypeVar("T")


class Sampled(Generic[T]):
    """A sensor that measures once a period, and reports after a delay."""

    def __init__(self, period_s: float, delay_s: float) -> None:
        self.period_s = period_s
        self.delay_s = delay_s
        self.next_s = 0.0
        self.pending: deque[tuple[float, T]] = deque()

    def poll(self, now_s: float, pose: Pose) -> T | None:
        """The measurement that has come due since the last poll, if any."""
        if now_s >= self.next_s:
            self.next_s = max(self.next_s + self.period_s, now_s) - 1e-9
            self.pending.append((now_s + self.delay_s - 1e-6, self.measure(pose)))
        news = None
        while self.pending and self.pending[0][0] <= now_s:
            news = self.pending.popleft()[1]
        return news

    def measure(self, pose: Pose) -> T:
        raise NotImplementedError


class RangeSensors(Sampled[list[int]]):
    """Each reports the nearest hit in its cone, in millimetres from the rim."""

    def __init__(self, world: World, spec: Ranges, radius_m: float, rng: random.Random) -> None:
        super().__init__(spec.period_s, spec.delay_s)
        self.world = world
        self.spec = spec
        self.rng = rng
        self.starts_m: list[Vector] = []
        self.ends_m: list[Vector] = []
        for bearing_rad in map(math.radians, spec.bearings_deg):
            x_m, y_m = radius_m * math.cos(bearing_rad), radius_m * math.sin(bearing_rad)
            for ray in range(RAYS):
                angle_rad = bearing_rad + math.radians(spec.cone_deg) * (ray / (RAYS - 1) - 0.5)
                for points_m, along_m in (self.starts_m, -SUNK_M), (self.ends_m, spec.reach_m):
                    points_m.append(
                        (
                            x_m + along_m * math.cos(angle_rad),
                            y_m + along_m * math.sin(angle_rad),
                            0,
                        )
                    )

    def measure(self, pose: Pose) -> list[int]:
        spec, rng = self.spec, self.rng
        clear = self.world.cast(self.starts_m, self.ends_m)
        ranges_mm = []
        for first in 0, RAYS, 2 * RAYS:
            share = min(clear[first : first + RAYS])
            luck = rng.random()
            if luck < spec.invalid_share:
                ranges_mm.append(RANGE_INVALID)
            elif luck > 1 - spec.false_share:
                ranges_mm.append(int(1000 * spec.reach_m * rng.random()))
            elif share >= 1:
                ranges_mm.append(RANGE_NOTHING)
            else:
                range_m = share * (spec.reach_m + SUNK_M) - SUNK_M + rng.gauss(0, spec.noise_m)
                ranges_mm.append(round(1000 * range_m) if range_m > 0 else 0)
        return ranges_mm


class BeaconReceivers(Sampled[list[int]]):
    """Counts fall with distance and with the cosine of the bearing. Obstacles hide the beacon."""

    def __init__(self, world: World, spec: Beacon, dock: Dock | None, rng: random.Random) -> None:
        super().__init__(spec.period_s, spec.delay_s)
        self.world = world
        self.spec = spec
        self.dock = dock
        self.rng = rng
        self.bearings_rad = [math.radians(spec.bearing_deg), -math.radians(spec.bearing_deg)]

    def measure(self, pose: Pose) -> list[int]:
        x_m, y_m, heading_rad = pose
        strength = bearing_rad = 0.0
        if self.dock and self.world.in_sight(
            (x_m, y_m, BEACON_HEIGHT_M), (*self.dock.at_m, BEACON_HEIGHT_M)
        ):
            dx_m, dy_m = self.dock.at_m[0] - x_m, self.dock.at_m[1] - y_m
            strength = BEACON_PEAK * max(0, 1 - math.hypot(dx_m, dy_m) / self.spec.reach_m)
            bearing_rad = math.atan2(dy_m, dx_m) - heading_rad
        counts = []
        for own_rad in self.bearings_rad:
            heard = strength * math.cos(bearing_rad - own_rad)
            count = int((heard if heard > 0 else 0) + self.rng.gauss(0, self.spec.noise_counts))
            counts.append(0 if count < 0 else count if count < BEACON_MAX else BEACON_MAX)
        return counts


def bumpers(touches: list[Vector], pose: Pose) -> tuple[int, int]:
    """Which halves of the front bumper are pressed. A touch on the back half is not felt."""
    x_m, y_m, heading_rad = pose
    left = right = 0
    for at_m in touches:
        bearing_rad = math.remainder(
            math.atan2(at_m[1] - y_m, at_m[0] - x_m) - heading_rad, math.tau
        )
        left |= -BUMPER_OVERLAP_RAD <= bearing_rad <= math.pi / 2
        right |= -math.pi / 2 <= bearing_rad <= BUMPER_OVERLAP_RAD
    return left, right
