"""Wheel-speed control: from a commanded speed and turn rate to motor duty."""

from foreflex_fw.core.board import FULL_DUTY
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.senses import TRACK, Senses
from foreflex_fw.exact import MILLION, divide, share_followed
from foreflex_fw.kernels.motion import regulate, split
from foreflex_fw.portable import hot, zeros

GAIN_HELP = "Wheel speed for each volt past the dead band"
DEAD_HELP = "Voltage at which the wheel starts to turn"
LEFT_GAIN = Param("motor.left_gain_m_s_per_v", 0.125, (0.02, 2), "m/s/V", GAIN_HELP)
RIGHT_GAIN = Param("motor.right_gain_m_s_per_v", 0.125, (0.02, 2), "m/s/V", GAIN_HELP)
LEFT_DEAD_BAND = Param("motor.left_dead_band_v", 0.4, (0, 3), "V", DEAD_HELP)
RIGHT_DEAD_BAND = Param("motor.right_dead_band_v", 0.4, (0, 3), "V", DEAD_HELP)
LAG = Param("motor.lag_s", 0.05, (0.01, 0.5), "s", "Time constant of a wheel's speed")
REGULATED = Param("motor.regulated_v", 0, (0, 30), "V", "The motors' supply; 0: it is the battery")
TOP_SPEED = Param("wheels.top_speed_m_s", 0.45, (0.05, 2), "m/s", "No wheel is asked for more")
KP = Param("wheels.kp", 0.5, (0, 4), "", "Proportional gain on the speed error")
KI = Param("wheels.ki_per_s", 8, (0, 50), "1/s", "Integral gain on the speed error")

# A wall can lever a wheel backwards. One that has proved rightly wired gets this much longer.
TRUST_MS = 300

COMMAND = (
    Signal("speed_m_s", 1000, "m/s", "Commanded forward speed"),
    Signal("turn_rad_s", 1000, "rad/s", "Commanded turn rate, to the left"),
)
DUTY = (
    Signal("duty_left", FULL_DUTY, "", "Left motor's duty, -1 to 1"),
    Signal("duty_right", FULL_DUTY, "", "Right motor's duty, -1 to 1"),
)


class Wheels:
    def __init__(self, context: Context, senses: Senses) -> None:
        self.battery_mv = senses.battery_mv
        self.regulated_mv = 0
        self.command = context.signals.claim(*COMMAND)
        self.duty = context.signals.claim(*DUTY)
        self.targets = zeros(2)
        # With no encoders the loop is open, and the wheels are taken to do as they are asked.
        self.closed_loop = senses.has_odometry
        self.speeds = senses.speeds if self.closed_loop else self.targets
        self.expected = zeros(2)
        self.integral = zeros(2)
        self.stalled = zeros(2)
        self.opposed = zeros(3)  # ticks in which each wheel has turned the wrong way; see TRUST_MS
        self.mv_per_speed = zeros(2)
        self.dead_band_mv = zeros(2)
        self.stalled_ticks = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        sides = (LEFT_GAIN, LEFT_DEAD_BAND), (RIGHT_GAIN, RIGHT_DEAD_BAND)
        for side, (gain, dead_band) in enumerate(sides):
            self.mv_per_speed[side] = divide(MILLION << 8, settings[gain])
            self.dead_band_mv[side] = settings.scaled(dead_band, 1000)
        self.follow = share_followed(settings[LAG], settings.scaled(RATE), 256)
        self.opposed[2] = TRUST_MS * settings.scaled(RATE) // 1000
        self.half_track = settings.scaled(TRACK, 1 << 15)
        self.regulated_mv = settings.scaled(REGULATED, 1000)
        self.top_mm_s = settings.scaled(TOP_SPEED, 1000)
        self.kp = settings.scaled(KP, 256) * self.closed_loop
        self.ki = settings.per_tick(KI, 256) * self.closed_loop

    @hot
    def drive(self, speed_mm_s: int, turn_mrad_s: int) -> None:
        """Work out this tick's duty. The turn rate must lie within 100 rad/s."""
        command = self.command
        command[0] = speed_mm_s
        command[1] = turn_mrad_s
        split(self.targets, command, self.half_track, self.top_mm_s)
        self.stalled_ticks = regulate(
            self.duty,
            self.targets,
            self.speeds,
            self.expected,
            self.integral,
            self.stalled,
            self.opposed,
            self.mv_per_speed,
            self.dead_band_mv,
            self.follow,
            self.kp,
            self.ki,
            self.regulated_mv or self.battery_mv[0],
        )
