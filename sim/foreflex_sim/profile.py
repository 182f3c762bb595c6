"""A robot's profile: the one source for its firmware settings, simulated body and wiring."""

import math
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from foreflex_base.files import Section, convert, find, flattened, read_toml
from foreflex_base.settings import Value, built_in, to_robot
from foreflex_sim.wiring import Wiring

PROFILES = Path(__file__).with_name("profiles")
SHORTEST_LAG_S = 0.02
Strength = Annotated[float, Meta(ge=0.2, le=2)]
Share = Annotated[float, Meta(ge=0, le=1)]
Delay = Annotated[float, Meta(ge=0, le=1)]
Volts = Annotated[float, Meta(ge=1, le=30)]
Bearing = Annotated[float, Meta(ge=-180, le=180)]


class Body(Section, frozen=True):
    """A disc on two wheels and two casters, with a split bumper round its front half."""

    radius_m: Annotated[float, Meta(ge=0.03, le=0.25)]
    mass_kg: Annotated[float, Meta(ge=0.05, le=5)]
    wheel_diameter_m: Annotated[float, Meta(ge=0.02, le=0.15)]
    track_m: Annotated[float, Meta(ge=0.04, le=0.5)]
    tyre_friction: Annotated[float, Meta(ge=0.1, le=2)] = 0.9

    def __post_init__(self) -> None:
        if self.track_m >= 2 * self.radius_m:
            raise ValueError("the wheels stand outside the bumper; lower track_m or raise radius_m")


class Motor(Section, frozen=True):
    """A brushed gearmotor, by its maker's figures at the output shaft."""

    rated_v: Volts
    free_speed_rpm: Annotated[float, Meta(ge=20, le=2000)]
    stall_torque_nm: Annotated[float, Meta(ge=0.005, le=5)]
    stall_current_a: Annotated[float, Meta(gt=0, le=20)]
    counts_per_turn: Annotated[float, Meta(ge=100, le=10_000)]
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


class Ranges(Section, frozen=True):
    """Three time-of-flight sensors on the rim: left, centre, right."""

    bearings_deg: tuple[Bearing, Bearing, Bearing]
    cone_deg: Annotated[float, Meta(ge=0, le=60)] = 18
    reach_m: Annotated[float, Meta(ge=0.1, le=1.9)] = 1.2
    period_s: Annotated[float, Meta(ge=0.01, le=0.2)] = 0.04
    delay_s: Delay = 0.02
    noise_m: Annotated[float, Meta(ge=0, le=0.2)] = 0.005
    invalid_share: Share = 0.02
    false_share: Share = 0.001  # measurements that are wrong, but pass as valid


class Beacon(Section, frozen=True):
    """Two infrared receivers, turned `bearing_deg` to either side."""

    bearing_deg: Annotated[float, Meta(ge=0, le=90)] = 34
    reach_m: Annotated[float, Meta(ge=0.3, le=10)] = 3
    period_s: Annotated[float, Meta(ge=0.01, le=0.2)] = 0.04
    delay_s: Delay = 0.02
    noise_counts: Annotated[float, Meta(ge=0, le=8)] = 0.4


class Profile(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    body: Body
    motor: Motor
    battery: Battery
    ranges: Ranges
    beacon: Beacon = Beacon()
    pins: Wiring | None = None  # only a real robot needs them
    settings: dict[str, Value | dict[str, Value]] = {}  # noqa: RUF012 (msgspec copies it)

    @property
    def flat_out_rad_s(self) -> float:
        """The speed that no wheel passes, at full duty and with no dead band."""
        return self.motor.rad_s_per_v * self.battery.nominal_v * max(self.motor.strengths)

    def firmware_defaults(self) -> dict[str, Value]:
        """The settings that fit the firmware to this body, by parameter name."""
        gain_m_s_per_v = self.motor.rad_s_per_v * self.body.wheel_diameter_m / 2
        flat_out_m_s = gain_m_s_per_v * (self.battery.nominal_v - self.motor.dead_band_v)
        flat_out_m_s *= min(self.motor.strengths)
        return {
            "body.wheel_diameter_m": self.body.wheel_diameter_m,
            "body.track_m": self.body.track_m,
            "body.counts_per_turn": self.motor.counts_per_turn,
            "body.radius_m": self.body.radius_m,
            "body.side_sensor_deg": min(max(abs(self.ranges.bearings_deg[0]), 10), 80),
            "body.cone_deg": self.ranges.cone_deg,
            "motor.left_gain_m_s_per_v": gain_m_s_per_v * self.motor.strengths[0],
            "motor.right_gain_m_s_per_v": gain_m_s_per_v * self.motor.strengths[1],
            "motor.left_dead_band_v": self.motor.dead_bands_v[0],
            "motor.right_dead_band_v": self.motor.dead_bands_v[1],
            "motor.lag_s": self.motor.lag_s,
            "wheels.top_speed_m_s": min(0.85 * flat_out_m_s, 1),
            "safety.low_battery_v": self.battery.low_v,
            **dict(flattened(self.settings)),
        }


def load_profile(name: str | Path) -> Profile:
    """The profile shipped under `name`, or the one in that file."""
    path = find("robot", name, PROFILES)
    return convert(read_toml(path), Profile, path)


def profile_defaults(profile: Profile) -> dict[str, Any]:
    """What `Robot` takes as `defaults` for this profile."""
    return to_robot(profile.firmware_defaults(), built_in(), f"robot {profile.name!r}")
