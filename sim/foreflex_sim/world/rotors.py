"""The inertia of the motors' rotors, which makes up most of a gearmotor's lag.

Seen through the gears, it is multiplied by the square of their ratio. Given to a wheel in Bullet,
all of that would also twist the body, which in a real robot it does not. So only a light rotor is
left to Bullet. A heavy one would flip the robot, and is stepped here.
"""

from collections.abc import Sequence
from typing import Any

from foreflex_sim.vehicle import Vehicle

GRAVITY_M_S2 = 9.81
# The most that a wheel may carry. Much less, and Bullet's solver cannot make a slow wheel slip.
MOST_TWIST = 0.3  # its reaction on starting or spinning flat out, as a share of weight x radius
MOST_INERTIA = 0.2  # as a share of the body's, about the vertical


class Rotors:
    """Each heavy rotor sets its wheel's speed, and is slowed by the load of the step before."""

    def __init__(self, vehicle: Vehicle, wheel_radius_m: float) -> None:
        body, motor = vehicle.body, vehicle.motor
        lagging_kg_m2 = motor.lag_s * motor.nm_per_rad_s
        rolling_kg_m2 = body.mass_kg * wheel_radius_m**2 / 2  # half the robot, felt at a wheel
        rotor_kg_m2 = max(lagging_kg_m2 - rolling_kg_m2, lagging_kg_m2 / 5)
        weight_nm = body.mass_kg * GRAVITY_M_S2 * body.radius_m
        spin_rad_s = vehicle.flat_out_rad_s * wheel_radius_m / (body.track_m / 2)
        self.wheel_kg_m2 = min(
            rotor_kg_m2,
            MOST_TWIST * weight_nm / (vehicle.flat_out_rad_s * max(1 / motor.lag_s, spin_rad_s)),
            MOST_INERTIA * body.mass_kg * body.radius_m**2 / 2,
        )
        self.heavy = self.wheel_kg_m2 < rotor_kg_m2
        self.in_bullet_kg_m2 = self.wheel_kg_m2 + rolling_kg_m2
        self.whole_kg_m2 = rotor_kg_m2 + rolling_kg_m2
        self.rest()

    def rest(self) -> None:
        self.speeds_rad_s = [0.0, 0.0]
        self.wheels_rad_s = [0.0, 0.0]
        self.loads_nm = [0.0, 0.0]

    def drive(self, targets_rad_s: list[float], torques_nm: list[float], step_s: float) -> None:
        """Turn each motor's target speed and greatest torque into its wheel's, in place."""
        rad_s_per_nm = step_s / self.whole_kg_m2
        for side, speed_rad_s in enumerate(self.speeds_rad_s):
            coasting_rad_s = speed_rad_s - self.loads_nm[side] * rad_s_per_nm
            reach_rad_s = torques_nm[side] * rad_s_per_nm
            self.speeds_rad_s[side] = targets_rad_s[side] = min(
                max(targets_rad_s[side], coasting_rad_s - reach_rad_s), coasting_rad_s + reach_rad_s
            )
            # A wheel that is blocked also gets the rotor's momentum.
            torques_nm[side] += abs(speed_rad_s) / rad_s_per_nm

    def feel(self, wheel_states: Sequence[Any], step_s: float) -> None:
        """The load is the torque that a wheel took, less what went into its change of speed."""
        for side, (_, speed_rad_s, _, taken_nm) in enumerate(wheel_states):
            gained_rad_s = speed_rad_s - self.wheels_rad_s[side]
            self.loads_nm[side] = taken_nm - self.in_bullet_kg_m2 * gained_rad_s / step_s
            self.wheels_rad_s[side] = speed_rad_s
