"""Learning which of several sensors are on the left, and which on the right.

In a left turn, things pass the left sensors first. So while the wheels turn the robot, a sensor
whose reading falls as its neighbours' rise is on the inside of the turn. This correlates inputs
with each other and with the robot's own motion; it is no part of ICO or ISO.
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.senses import TRACK
from foreflex_fw.exact import MILLION, UNIT, divide, exp
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.ordering import take_sides
from foreflex_fw.portable import Ints, hot, zeros

STEP = Param(
    "sides.turn_gain", 0.3, (0, 1), "", "How fast turning teaches which side a sensor is on"
)
TOUCH = Param("sides.bump_gain", 0.4, (0, 1), "", "How much a bump on one side teaches the same")

SMOOTHING_MS = 56
TURNING_RAD_S = 1
SPEED_ONE = 256  # 1 mm/s in `Wheels.expected`


class Sides:
    """A weight s for each sensor, positive on the left and within 1 of zero, and 0 at first."""

    def __init__(self, context: Context, block: str, readings: Ints, learns: bool) -> None:
        self.s = context.weights.claim(block + ".sides", len(readings))
        self.learns = learns
        # By the motors' model, so it needs no encoders.
        self.speeds: Ints = context.wheels.expected
        self.x, self.y, self.n = readings, zeros(len(readings)), len(readings)
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        plastic = self.learns and not settings[FROZEN]
        self.rate = plastic * settings.scaled(STEP, ONE)
        self.touch = plastic * settings.scaled(TOUCH, ONE)
        remains = exp(-UNIT * 1000 * MILLION // (SMOOTHING_MS * settings[RATE]))
        self.follow = divide((UNIT - remains) * ONE, UNIT)
        self.turning = settings.scaled(TRACK, 1000 * TURNING_RAD_S * SPEED_ONE)

    @hot
    def step(self, felt: int) -> int:
        """How far the readings lean to the left. `felt` is the side of a new bump, or 0."""
        turn, least = self.speeds[1] - self.speeds[0], self.turning
        rate = self.rate if turn > least else -self.rate if turn < -least else 0
        return take_sides(self.s, self.y, self.x, self.n, self.follow, rate, felt * self.touch)
