"""What a task asks of whatever steers it: a learning loop, or a hand-wired controller."""

from foreflex_fw.core.context import Context
from foreflex_fw.portable import Any


class Loop:
    def __init__(self, context: Context, name: str, rule: Any) -> None:
        """`rule` is the class of the rule that is called `name`, or None if it is hand-wired."""
        self.busy = False  # whether it did costly work in this tick, so that other work should wait

    def begin(self) -> None:
        """An episode starts."""

    def can_end(self) -> bool:
        """Whether ending the episode in this tick would leave no other work to catch up on."""
        return True

    def finish(self, reward: int) -> None:
        """The episode has ended, well or badly."""

    def abandon(self) -> None:
        """The episode was cut short."""

    def show(self) -> None:
        """Bring a slowly changing signal up to date. Called now and then, in a quiet tick."""
