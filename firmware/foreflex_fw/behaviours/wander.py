"""A slowly changing random turn, which keeps the robot from retracing one loop."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import isqrt
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.portable import hot

SPREAD = Param("wander.turn_rad_s", 0.5, (0, 3), "rad/s", "Standard deviation of the random turn")
TIME = Param("wander.time_s", 1, (0.1, 10), "s", "How long a random turn persists")
WEAVE = Param(
    "weave.swing_rad", 0, (0, 1.5), "rad", "The heading swings this far each way", live=False
)


class Wander:
    """An Ornstein-Uhlenbeck process with uniform kicks."""

    def __init__(self, context: Context) -> None:
        self.rng = context.rng("wander")
        self.turn_urad_s = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.ticks = ticks = settings.ticks(TIME)
        # A kick of +-k has variance k^2 / 3, and each tick forgets (2 ticks - 1) / ticks^2.
        kick_urad_s = isqrt(3 * settings[SPREAD] ** 2 * (2 * ticks - 1)) // ticks
        self.kick = kick_urad_s // (ONE // 2)

    @hot
    def step(self) -> int:
        """The turn rate, in mrad/s."""
        turn, kick = self.turn_urad_s, (draw(self.rng) - 8192) * self.kick
        turn += kick - turn // self.ticks
        self.turn_urad_s = turn
        return turn // 1000
