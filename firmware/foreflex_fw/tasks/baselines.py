"""What the learners of `dock` and `forage` are measured against."""

from foreflex_fw.kit import Kit
from foreflex_fw.link.table import Settings
from foreflex_fw.tasks.places import Places
from foreflex_fw.tasks.seekers import TURN, Seeker


class WallFollower(Places):
    """Where the map has no idea, keep a wall on the right, 25 cm along the side sensor's ray."""

    def steer(self) -> "int | None":
        turn = Places.steer(self)
        if turn is not None:
            return turn
        return max(-1200, min(6 * (250 - self.senses.held_mm[2]), 0))


class Braitenberg(Seeker):
    """The hand-wired baseline: turn towards the stronger receiver."""

    def __init__(self, kit: Kit, name: str, rule: None) -> None:
        kit.follow(self.tune)

    def tune(self, settings: Settings) -> None:
        self.turn_mrad_s = settings.scaled(TURN, 1000)

    def step(self, left: int, right: int, reward: int) -> int:
        if left == right:
            return 0
        full = self.turn_mrad_s
        return max(-full, min(3 * full * (left - right) // (left + right), full))


class WallBraitenberg(Braitenberg):
    """The same, but it follows the walls while it hears nothing."""

    guide = WallFollower
