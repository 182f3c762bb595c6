"""Hand-wired seekers, which the learners are measured against."""

from foreflex_fw.behaviours.seeking import TURN
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Settings
from foreflex_fw.kernels.fixed_point import limited
from foreflex_fw.learning.loop import Loop
from foreflex_fw.navigation.places import Places


class WallFollower(Places):
    """Where the map has no idea, keep a wall on the right, 25 cm along the side sensor's ray."""

    def steer(self) -> "int | None":
        turn = Places.steer(self)
        if turn is not None:
            return turn
        return max(-1200, min(6 * (250 - self.senses.held_mm[2]), 0))


class Braitenberg(Loop):
    """Turn towards the stronger receiver."""

    def __init__(self, context: Context, name: str, rule: None) -> None:
        super().__init__(context, name, rule)
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.turn_mrad_s = settings.scaled(TURN, 1000)

    def step(self, left: int, right: int, reward: int) -> int:
        if left == right:
            return 0
        full_mrad_s = self.turn_mrad_s
        turn_mrad_s = 3 * full_mrad_s * (left - right) // (left + right)
        return limited(turn_mrad_s, full_mrad_s)


class WallBraitenberg(Braitenberg):
    """The same, but it follows the walls while it hears nothing."""

    guide = WallFollower
