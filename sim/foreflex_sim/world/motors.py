"""Two brushed gearmotors on one battery."""

import math

from foreflex_sim.vehicle import Vehicle
from foreflex_sim.world.cells import Cells
from foreflex_sim.world.world import World

ELECTRONICS_A = 0.1
MOST_REGULATED_A = 1.5  # an estimate


class Motors:
    """Torque falls in a line from stall to free speed. The pack sags with the current."""

    def __init__(self, world: World, vehicle: Vehicle, gains: list[float]) -> None:
        motor = vehicle.motor
        self.world = world
        self.gains = gains  # each motor's speed, as a share of its maker's figure
        self.rad_s_per_v = motor.rad_s_per_v
        self.dead_bands_v = motor.dead_bands_v
        self.lag_s = motor.lag_s
        self.nm_per_rad_s = motor.nm_per_rad_s
        self.amps_per_rad_s = motor.stall_current_a * motor.nm_per_rad_s / motor.stall_torque_nm
        self.friction_nm = motor.dead_band_v * motor.rad_s_per_v * motor.nm_per_rad_s
        self.open_circuit_v = self.battery_v = vehicle.battery.nominal_v
        self.cells = Cells(vehicle.battery.nominal_v)
        self.cells_in_use = False
        self.amps = 0.0
        self.regulated_v = vehicle.battery.regulated_v
        self.resistance_ohm = vehicle.battery.resistance_ohm
        self.states = world.wheel_states()
        self.speeds_rad_s = [0.0, 0.0]
        self.torques_nm = [0.0, 0.0]

    def set_step(self, step_s: float) -> None:
        self.step_s = step_s
        self.world.set_step(step_s)
        # Torque is held over a step, so take its mean over the step's exponential approach.
        self.stiffness = self.nm_per_rad_s * -math.expm1(-step_s / self.lag_s) * self.lag_s / step_s

    def use_cells(self, step_s: float, docked: bool, life_s: int, charge_s: int) -> None:
        """Let the cells run down or charge. Without this, they stay at their nominal voltage."""
        self.cells_in_use = True
        self.open_circuit_v = self.cells.step(step_s, self.amps, docked, life_s, charge_s)

    def renew_cells(self) -> None:
        """So that no run depends on what the last one left in them."""
        if self.cells_in_use:
            self.cells_in_use, self.cells.charge = False, 1
            self.open_circuit_v = self.battery_v = self.cells.nominal_v

    def step(self, duties: tuple[float, float]) -> None:
        """One physics step at these duties, each from -1 to 1."""
        amps = ELECTRONICS_A
        supply_v = self.regulated_v or self.battery_v
        for side in 0, 1:
            duty = duties[side]
            volts = abs(duty) * supply_v - self.dead_bands_v[side]
            if volts > 0:
                free_rad_s = math.copysign(volts, duty) * self.rad_s_per_v * self.gains[side]
                short_rad_s = free_rad_s - self.states[side][1]
                self.torques_nm[side] = self.stiffness * abs(short_rad_s)
                amps += duty * short_rad_s * self.amps_per_rad_s
            else:
                free_rad_s = 0.0
                braking_nm = self.stiffness * abs(self.states[side][1])
                self.torques_nm[side] = braking_nm + self.friction_nm
            self.speeds_rad_s[side] = free_rad_s
        if self.regulated_v:  # the cells give the same power, up to the regulator's limit
            amps = min(amps * supply_v / self.open_circuit_v, MOST_REGULATED_A)
        self.amps = amps
        # Half a step towards the sagged voltage: the two depend on each other.
        self.battery_v += (self.open_circuit_v - self.resistance_ohm * amps - self.battery_v) / 2
        rotors = self.world.rotors
        if rotors.heavy:
            rotors.drive(self.speeds_rad_s, self.torques_nm, self.step_s)
        self.world.step(self.speeds_rad_s, self.torques_nm)
        self.states = self.world.wheel_states()
        if rotors.heavy:
            rotors.feel(self.states, self.step_s)
