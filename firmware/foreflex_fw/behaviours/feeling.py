"""The inborn reflex of a robot with no bumper, which feels a bump by whatever senses it has.

| With                | A bump is also                           |
| a gyro and encoders | the body not turning as the wheels do    |
| an accelerometer    | a jolt that is not its own braking       |
| ranges              | one under `reflex.near_m`                |
| ranges, no encoders | a view that stands still while it drives |
"""

from foreflex_fw.behaviours.bump import BumpReflex
from foreflex_fw.core.board import RANGE_NOTHING
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.senses import TRACK, Senses
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.portable import zeros

SLIP = Param(
    "reflex.slip_rad_s", 0.25, (0.05, 10), "rad/s", "With no bumper: gyro and wheels differ by this"
)
JOLT = Param("reflex.jolt_m_s2", 3, (0.5, 80), "m/s2", "With no bumper: it is slowed this sharply")
NEAR = Param("reflex.near_m", 0, (0, 0.3), "m", "With no bumper: one range under this is a bump")
STILL = Param(
    "reflex.still_m", 0.4, (0.1, 10), "m", "With no encoders either: no range changes this far"
)

SMOOTHING_HZ = 8
CHANGE_MM = 30
OPEN_FLOOR = 8  # an empty view may stand still this many times as far
BRAKING_MM_S = 30  # both wheels together are this far above their targets
SETTLE_MS = 200  # after a reflex, its own change of gear would feel like a bump
CORNERED_MS = 1500
MOST_TRIES = 4


class FeltReflex(BumpReflex):
    def __init__(self, context: Context, senses: Senses, wheels: Wheels) -> None:
        super().__init__(context, senses, wheels)
        self.bumpers = zeros(2)  # pressed by what it feels
        self.gyro = senses.values("gyro") if senses.has_odometry else zeros(0)
        self.acceleration = senses.values("acceleration", 1)
        self.ranges_mm, self.seen_mm = senses.ranges_mm, zeros(senses.range_count)
        self.wheels_mrad_s = self.slip_mrad_s = self.still = self.calm_ticks = 0
        self.last_side = self.tries = 0
        context.on_settings(self.set_limits)

    def set_limits(self, settings: Settings) -> None:
        self.most_slip_mrad_s = settings.scaled(SLIP, 1000)
        self.most_jolt_mm_s2 = settings.scaled(JOLT, 1000)
        self.near_mm = self.usual_near_mm = settings.scaled(NEAR, 1000)
        self.mrad_per_mm = divide(MILLION << 8, settings[TRACK])
        rate_hz = settings.scaled(RATE)
        self.most_still = settings.scaled(STILL, 1000 * rate_hz)  # a sum of speeds in mm/s
        self.smoothing_ticks = rate_hz // SMOOTHING_HZ
        self.settle_ticks = SETTLE_MS * rate_hz // 1000
        self.cornered_ticks = CORNERED_MS * rate_hz // 1000

    def set_caution(self, share: int) -> None:
        BumpReflex.set_caution(self, share)
        self.near_mm = times(self.usual_near_mm, share)

    def step(self, nearer_side: int) -> int:
        felt = self._slips() if self.gyro else 0
        if self.side:
            self.last_side = self.side
            if self.began:
                self.tries += 1
                # What has built up while it pushed would hold a wheel against the obstacle.
                self.wheels.integral[0] = self.wheels.integral[1] = 0
            felt = self.calm_ticks = self.still = self.slip_mrad_s = 0
        elif self.calm_ticks < self.settle_ticks:
            felt = 0
        elif self._jolted():
            felt = self.slip_mrad_s or nearer_side
        elif self._sees_it() or self.wheels.stalled_ticks > self.stall_ticks:
            felt = felt or nearer_side
        if self.calm_ticks < self.cornered_ticks:
            self.calm_ticks += 1
            if self.tries:
                # In a corner it must keep turning one way. If that fails it is wedged, and the
                # way out is the other.
                nearer_side = self.last_side if self.tries % MOST_TRIES else -self.last_side
                felt = felt and nearer_side
        else:
            self.tries = 0
        bumpers = self.bumpers
        bumpers[0] = 1 if felt > 0 else 0
        bumpers[1] = 1 if felt < 0 else 0
        return BumpReflex.step(self, nearer_side)

    def _slips(self) -> int:
        """The side of whatever keeps the body from turning as the wheels do, or 0."""
        speeds, gyro, before = self.wheels.speeds, self.gyro[0], self.wheels_mrad_s
        self.wheels_mrad_s = now = (speeds[1] - speeds[0]) * self.mrad_per_mm >> 8
        # A gyro's reading may be up to a tick old, so anything between the two agrees with it.
        low, high = min(now, before), max(now, before)
        gap = low - gyro if gyro < low else high - gyro if gyro > high else 0
        slip = self.slip_mrad_s
        self.slip_mrad_s = slip = slip + (gap - slip) // self.smoothing_ticks
        most = self.most_slip_mrad_s + abs(now) // 8  # tyres scrub in any turn
        return 1 if slip > most else -1 if slip < -most else 0

    def _jolted(self) -> bool:
        if self.acceleration[0] > -self.most_jolt_mm_s2:
            return False
        expected, targets = self.wheels.expected, self.wheels.targets
        return (expected[0] + expected[1] >> 8) - targets[0] - targets[1] < BRAKING_MM_S

    def _sees_it(self) -> bool:
        """Whether something is too near, or the view has stood still for too long."""
        ranges_mm, seen_mm = self.ranges_mm, self.seen_mm
        for i in range(len(ranges_mm)):
            if (mm := ranges_mm[i]) >= 0:
                if mm < self.near_mm:
                    return True
                # A missed echo is no sign of motion.
                if mm < RANGE_NOTHING and abs(mm - seen_mm[i]) > CHANGE_MM:
                    seen_mm[i] = mm
                    self.still = 0
        if self.wheels.closed_loop or not ranges_mm:
            return False
        speed_mm_s = abs(self.wheels.command[0])
        self.still += speed_mm_s if self.held_mm[3] < RANGE_NOTHING else speed_mm_s // OPEN_FLOOR
        return self.still > self.most_still
