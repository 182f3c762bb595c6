"""What the parts are mounted on: wheels to turn, and surroundings to sense."""

import math
from typing import Protocol

from foreflex_fw.core.board import FULL_DUTY
from foreflex_sim.body import Body, Truth
from foreflex_sim.profile import Profile
from foreflex_sim.vehicle import Motor


class Plant(Protocol):
    step_us: int
    readings: dict[str, int]  # raw, by name

    def step(self, left: float, right: float) -> None:
        """Pass one step with these duties, from -1 to 1, on the motors."""


class Bench:
    """The robot on a stand, with its wheels in the air and nothing in sight.

    `left` and `right` stand in for the profile's motors.
    """

    step_us = 2000

    def __init__(
        self, profile: Profile, left: Motor | None = None, right: Motor | None = None
    ) -> None:
        self.motors = (left or profile.motor, right or profile.motor)
        self.battery_v = profile.battery.nominal_v
        self.regulated_v = profile.battery.regulated_v
        self.speeds_rad_s = [0.0, 0.0]
        self.angles_rad = [0.0, 0.0]
        self.readings = {reading.name: reading.nothing for reading in profile.readings()}
        self.encoders = [reading.name for reading in profile.readings("wheel_speed")]
        self.voltmeters = [reading.name for reading in profile.readings("battery")]
        self.step(0, 0)

    def step(self, left: float, right: float) -> None:
        step_s = self.step_us / 1e6
        for side, (motor, duty) in enumerate(zip(self.motors, (left, right), strict=True)):
            useful_v = max(abs(duty) * (self.regulated_v or self.battery_v) - motor.dead_band_v, 0)
            steady = math.copysign(useful_v * motor.rad_s_per_v, duty)
            gap = self.speeds_rad_s[side] - steady
            closed = -math.expm1(-step_s / motor.lag_s)
            self.speeds_rad_s[side] -= gap * closed
            self.angles_rad[side] += steady * step_s + gap * closed * motor.lag_s
        for name, motor, angle_rad in zip(
            self.encoders, self.motors, self.angles_rad, strict=False
        ):
            assert motor.counts_per_turn
            self.readings[name] = round(angle_rad / math.tau * motor.counts_per_turn) & 0xFFFF
        for name in self.voltmeters:
            self.readings[name] = round(1000 * self.battery_v)


class Floor:
    """The robot in the PyBullet world. `truth` gains a row in each step."""

    step_us = 5000

    def __init__(self, body: Body) -> None:
        self.body = body
        body.set_rate(1_000_000 // self.step_us)
        self.readings = self._sensed()
        self.truth: list[Truth] = []

    def step(self, left: float, right: float) -> None:
        self.body.advance(round(left * FULL_DUTY), round(right * FULL_DUTY))
        self.readings = self._sensed()
        self.truth.append(self.body.truth)

    def _sensed(self) -> dict[str, int]:
        return dict(zip(self.body.sensing.names, self.body.sense(), strict=True))
