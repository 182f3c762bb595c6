"""What a robot's parts are mounted on: a body, two motors and a battery."""

import cmath
import math
from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from foreflex_base.files import Section

SHORTEST_LAG_S = 0.02
MOST_FRONT_M = 0.25
Side = Annotated[float, Meta(ge=0.06, le=0.35)]
Strength = Annotated[float, Meta(ge=0.2, le=2)]
Volts = Annotated[float, Meta(ge=1, le=30)]


class Body(Section, frozen=True, kw_only=True):
    """A disc, or a rectangle with round corners, on two wheels and two casters.

    Places on it are measured from the middle of the axle. A rectangle's `radius_m` is worked out:
    it is that of the circle in which it turns on the spot.
    """

    radius_m: Annotated[float, Meta(ge=0.03, le=0.4)] = 0.0
    mass_kg: Annotated[float, Meta(ge=0.05, le=5)]
    wheel_diameter_m: Annotated[float, Meta(ge=0.02, le=0.15)]
    track_m: Annotated[float, Meta(ge=0.04, le=0.5)]
    tyre_friction: Annotated[float, Meta(ge=0.1, le=2)] = 0.9
    size_m: tuple[Side, Side] | None = None  # length, width
    axle_from_back_m: Annotated[float, Meta(ge=0.02, le=0.33)] | None = None  # None: in the middle
    corner_m: Annotated[float, Meta(ge=0, le=0.1)] = 0.0  # the corners' radius

    def __post_init__(self) -> None:
        if self.size_m:
            self._check_rectangle(*self.size_m)
        elif self.axle_from_back_m or self.corner_m:
            raise ValueError("only a rectangle has corners and an axle off its middle; add size_m")
        elif not self.radius_m:
            raise ValueError("radius_m is missing; add it, or size_m for a rectangle")
        elif self.track_m >= 2 * self.radius_m:
            raise ValueError("the wheels stand outside the bumper; lower track_m or raise radius_m")
        if self.front_m > MOST_FRONT_M:
            key = "size_m" if self.size_m else "radius_m"
            raise ValueError(f"it reaches over {MOST_FRONT_M} m ahead of its axle; lower {key}")

    def _check_rectangle(self, length_m: float, width_m: float) -> None:
        if self.track_m >= width_m:
            raise ValueError("the wheels stand outside the body; lower track_m or widen size_m")
        if self.front_m < 0.03:
            raise ValueError("the axle is at the very front; lower axle_from_back_m")
        if 2 * self.corner_m > min(length_m, width_m):
            raise ValueError("the corners overlap; lower corner_m")
        swing_m = round(max(map(abs, self._corners_m())) + self.corner_m, 4)
        if self.radius_m not in (0, swing_m):
            raise ValueError("size_m makes it a rectangle; remove radius_m")
        force_setattr(self, "radius_m", swing_m)

    @property
    def back_m(self) -> float:
        return self.axle_from_back_m or (self.size_m[0] / 2 if self.size_m else self.radius_m)

    @property
    def front_m(self) -> float:
        return self.size_m[0] - self.back_m if self.size_m else self.radius_m

    def rim_m(self, bearing_rad: float) -> float:
        """How far it is to the body's edge. Corners are taken to be square."""
        if not self.size_m:
            return self.radius_m
        cos, sin = math.cos(bearing_rad), math.sin(bearing_rad)
        return 1 / max(cos / self.front_m, -cos / self.back_m, 2 * abs(sin) / self.size_m[1])

    def outline_m(self) -> list[complex]:
        """Points round its edge, as ahead + i left."""
        rounding_m = self.corner_m if self.size_m else self.radius_m
        return [
            centre_m + cmath.rect(rounding_m, math.tau * (quarter + step / 6) / 4)
            for quarter, centre_m in enumerate(self._corners_m())
            for step in range(7)
        ]

    def _corners_m(self) -> list[complex]:
        """The centres of its four arcs, anticlockwise from the front left."""
        if not self.size_m:
            return [0j] * 4
        front_m, back_m = self.front_m - self.corner_m, self.corner_m - self.back_m
        left_m = 1j * (self.size_m[1] / 2 - self.corner_m)
        return [front_m + left_m, back_m + left_m, back_m - left_m, front_m - left_m]


class Motor(Section, frozen=True, kw_only=True):
    """A brushed gearmotor, by its maker's figures at the output shaft."""

    rated_v: Volts
    free_speed_rpm: Annotated[float, Meta(ge=20, le=3000)]
    stall_torque_nm: Annotated[float, Meta(ge=0.005, le=5)]
    stall_current_a: Annotated[float, Meta(gt=0, le=20)]
    counts_per_turn: Annotated[float, Meta(ge=100, le=10_000)] | None = None  # with encoders
    dead_band_v: Annotated[float, Meta(ge=0, le=3)]
    lag_s: Annotated[float, Meta(ge=SHORTEST_LAG_S, le=0.5)]
    mismatch: Annotated[float, Meta(ge=0, le=0.5)] = 0.05  # largest error of a motor's gain
    strengths: tuple[Strength, Strength] = (1.0, 1.0)  # left and right gain, as shares of the above
    dead_band_skew_v: Annotated[float, Meta(ge=-1.5, le=1.5)] = 0.0  # added left, taken off right

    def __post_init__(self) -> None:
        if min(self.dead_bands_v) < 0:
            raise ValueError("a dead band would be negative; keep dead_band_skew_v within it")
        if self.dead_band_v >= self.rated_v:
            raise ValueError("the motor would never turn; make dead_band_v less than rated_v")

    @property
    def dead_bands_v(self) -> tuple[float, float]:
        return self.dead_band_v + self.dead_band_skew_v, self.dead_band_v - self.dead_band_skew_v

    @property
    def rad_s_per_v(self) -> float:
        return self.free_speed_rpm * math.tau / 60 / (self.rated_v - self.dead_band_v)

    @property
    def nm_per_rad_s(self) -> float:
        return self.stall_torque_nm / (self.free_speed_rpm * math.tau / 60)


class Battery(Section, frozen=True):
    nominal_v: Volts
    low_v: Volts  # the robot stops below this
    resistance_ohm: Annotated[float, Meta(ge=0, le=3)]
    regulated_v: Volts | None = None  # what a regulator gives the motors, whatever the cells have

    @property
    def supply_v(self) -> float:
        """The motors' voltage at full duty, on nominal cells."""
        return self.regulated_v or self.nominal_v


class Vehicle(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    body: Body
    motor: Motor
    battery: Battery

    @property
    def flat_out_rad_s(self) -> float:
        """The speed that no wheel passes, at full duty and with no dead band."""
        return self.motor.rad_s_per_v * self.battery.supply_v * max(self.motor.strengths)
