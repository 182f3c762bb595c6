"""The start and stop button."""

from foreflex_fw.core.declarations import Param

BUTTON_RUN = Param("button.run_s", 300, (1, 86_400), "s", "Length of a run started by the button")
STARTS = Param(
    "button.starts", True, None, "", "Whether a click starts a run; a press always stops"
)

SETTLE_TICKS = 3


class Button:
    """A press stops a run at once. A clean press and release, wholly while idle, is a click."""

    def __init__(self) -> None:
        self.clicked = False
        self.busy = True  # until it is seen at rest, so one held at boot starts nothing
        self.may_start = False
        self.down_ticks = self.up_ticks = 0

    def step(self, pressed: int, running: bool) -> bool:
        """Call while it is pressed or `busy`. Returns whether the run must stop."""
        if pressed:
            self.may_start = (self.may_start or not self.busy) and not running
            self.busy = True
            self.down_ticks = min(self.down_ticks + 1, SETTLE_TICKS)
            self.up_ticks = 0
            return running
        self.up_ticks += 1
        if self.up_ticks >= SETTLE_TICKS:
            self.clicked = self.may_start and self.down_ticks >= SETTLE_TICKS and not running
            self.busy = self.may_start = False
            self.down_ticks = 0
        return False
