"""The inborn reflex: on a bump, back off and turn away.

A bumper can fail, or miss the obstacle. So a stalled wheel counts as a bump too. Blocked wheels
may slip instead: then a sudden load on both counts, or an obstacle right before a range sensor.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.kernels.motion import blocked
from foreflex_fw.portable import hot, zeros

HOLD = Param("reflex.hold_s", 0.24, (0.04, 2), "s", "How long the reflex outlasts a bump")
STALL = Param("reflex.stall_s", 0.4, (0.1, 1.5), "s", "A wheel stalled this long counts as a bump")
TOUCH = Param("reflex.touch_m", 0.02, (0, 0.2), "m", "So does a range under this for as long")


class BumpReflex:
    def __init__(self, context: Context, senses: Senses, wheels: Wheels) -> None:
        self.bumpers = senses.bumpers
        self.wheels = wheels
        self.held_mm = senses.held_mm
        self.pushing = zeros(3)
        self.left_ticks = 0
        self.side = 0
        self.began = False  # whether this tick's bump is a new one
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.hold_ticks = self.usual_hold_ticks = settings.ticks(HOLD)
        self.stall_ticks = settings.ticks(STALL)
        self.touch_mm = settings.scaled(TOUCH, 1000)
        self.rate_hz = settings.scaled(RATE)

    def set_caution(self, share: int) -> None:
        self.hold_ticks = times(self.usual_hold_ticks, share)

    @hot
    def step(self, nearer_side: int) -> int:
        """1 while reacting to something on the left, -1 on the right, else 0.

        Where the bumpers cannot tell the side, `nearer_side` decides.
        """
        bumpers, wheels = self.bumpers, self.wheels
        pushing_ticks = blocked(
            self.pushing,
            wheels.targets,
            wheels.integral,
            self.held_mm[3],
            self.touch_mm,
            self.rate_hz,
        )
        if (
            bumpers[0]
            or bumpers[1]
            or wheels.stalled_ticks == self.stall_ticks
            or pushing_ticks >= self.stall_ticks
        ):
            self.pushing[0] = 0
            self.began = not self.side
            self.side = self.side or bumpers[0] - bumpers[1] or nearer_side
            self.left_ticks = self.hold_ticks
        elif self.side:
            self.began = False
            self.left_ticks -= 1
            if self.left_ticks <= 0:
                self.side = 0
        return self.side
