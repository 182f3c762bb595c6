"""What a robot's parts are mounted on: a body, two motors and a battery."""

import math
from typing import Annotated

from msgspec import Meta

from foreflex_base.files import Section

SHORTEST_LAG_S = 0.02
Strength = Annotated[float, Meta(ge=0.2, le=2)]
Volts = Annotated[float, Meta(ge=1, le=30)]


class Body(Section, frozen=True):
    """A disc on two wheels and two casters."""

    radius_m: Annotated[float, Meta(ge=0.03, le=0.25)]
    mass_kg: Annotated[float, Meta(ge=0.05, le=5)]
    wheel_diameter_m: Annotated[float, Meta(ge=0.02, le=0.15)]
    track_m: Annotated[float, Meta(ge=0.04, le=0.5)]
    tyre_friction: Annotated[float, Meta(ge=0.1, le=2)] = 0.9

    def __post_init__(self) -> None:
        if self.track_m >= 2 * self.radius_m:
            raise ValueError("the wheels stand outside the bumper; lower track_m or raise radius_m")


class Motor(Section, frozen=True, kw_only=True):
    """A brushed gearmotor, by its maker's figures at the output shaft."""

    rated_v: Volts
    free_speed_rpm: Annotated[float, Meta(ge=20, le=2000)]
    stall_torque_nm: Annotated[float, Meta(ge=0.005, le=5)]
    stall_current_a: Annotated[float, Meta(gt=0, le=20)]
    counts_per_turn: Annotated[float, Meta(ge=100, le=10_000)] | None = None  # with encoders
    dead_band_v: Annotated[float, Meta(ge=0, le=3)]
    lag_s: Annotated[float, Meta(ge=SHORTEST_LAG_S, le=0.5)]
    mismatch: Annotated[float, Meta(ge=0, le=0.5)] = 0.05  # largest error of a motor's gain
    strengths: tuple[Strength, Strength] = (1, 1)  # left and right gain, as shares of the above
    dead_band_skew_v: Annotated[float, Meta(ge=-1.5, le=1.5)] = 0  # added left, taken off right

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


class Vehicle(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    body: Body
    motor: Motor
    battery: Battery

    @property
    def flat_out_rad_s(self) -> float:
        """The speed that no wheel passes, at full duty and with no dead band."""
        return self.motor.rad_s_per_v * self.battery.nominal_v * max(self.motor.strengths)
