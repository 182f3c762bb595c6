"""What a roving task does underneath: cruise, wander, react to bumps and learn to avoid them."""

from foreflex_fw.behaviours.bump import BumpReflex
from foreflex_fw.behaviours.wander import WEAVE, Wander
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.senses import REACH, Senses
from foreflex_fw.core.wheels import Wheels
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.portable import TYPE_CHECKING, Ints, hot

if TYPE_CHECKING:
    from typing import Protocol

    from foreflex_fw.behaviours.view import View

    class Avoider(Protocol):
        view: View

        def step(self, side: int, reflex: int, plastic: bool) -> int:
            """The turn rate in mrad/s, the reflex's share included.

            `side` is 1 if the obstacle is on the left, else -1; `reflex` is that of a bump, or 0.
            """

        def show(self) -> None: ...


AVOIDERS = {
    "blank": "behaviours.blank_avoidance.BlankCorrelationAvoider",
    "mirrored": "behaviours.avoidance.CorrelationAvoider",
}

GAIN = Param("reflex.turn_rad_s", 6, (0, 12), "rad/s", "Turn rate for a full response")
CRUISE = Param("drive.speed_m_s", 0.25, (0, 2), "m/s", "Cruising speed")
REVERSE = Param("reflex.reverse_m_s", 0.15, (0, 0.5), "m/s", "Backing speed after a bump")
BRAKE = Param("avoid.brake", 0.8, (0, 1), "", "Share of speed lost in the sharpest swerve")

REFLEX = Signal("reflex", ONE, "", "The filtered bump reflex u0; positive for a bump on the left")
STEERING = Signal("action", 1, "", "0 turns left, 1 goes straight, 2 turns right")


class Roaming:
    def __init__(
        self, context: Context, senses: Senses, wheels: Wheels, avoider: "Avoider", mode: Ints
    ) -> None:
        self.avoider, self.senses = avoider, senses
        self.view: View = avoider.view
        # What only some robots need is loaded only by them.
        if senses.has("contact"):
            self.reflex = BumpReflex(context, senses, wheels)
        else:
            from foreflex_fw.behaviours.feeling import FeltReflex

            self.reflex = FeltReflex(context, senses, wheels)
        # Bound once: looking a method up costs MicroPython nearly half as much as calling it.
        self.look, self.react, self.avoid = self.view.look, self.reflex.step, avoider.step
        self.wander, self.drive = Wander(context).step, wheels.drive
        if context.settings[WEAVE]:
            from foreflex_fw.behaviours.weave import Weave

            weave = Weave(context, self.view, mode)
            self.look, self.wander = weave.look, weave.step
        self.blind_ticks = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.reverse_mm_s = settings.scaled(REVERSE, 1000)
        # Braking sets in at 60% of the full turn rate.
        full_mrad_s = max(settings.scaled(GAIN, 1000), 10)
        self.easy_mrad_s = full_mrad_s * 3 // 5
        self.sharp_mrad_s = full_mrad_s - self.easy_mrad_s
        self.brake = settings[BRAKE]
        self.reach_mm = settings.scaled(REACH, 1000)
        self.set_speed(settings.scaled(CRUISE, 1000))
        self.one_second = settings.scaled(RATE)

    def set_speed(self, speed_mm_s: int) -> None:
        self.cruise_mm_s = speed_mm_s
        self.brake_mm_s = divide(self.brake * speed_mm_s, MILLION)

    def set_caution(self, share: int) -> None:
        """Scale how far off it notices things, and how long it backs away. ONE is as usual."""
        self.senses.reach_mm = times(self.reach_mm, share)
        self.reflex.set_caution(share)

    @hot
    def step(self, turn_mrad_s: int, ignore_ranges: bool) -> None:
        """Drive on with this turn added. With `ignore_ranges`, only the reflex avoids."""
        if ignore_ranges:
            # A bump that it was told to ignore must not teach it, nor its after-effect.
            self.blind_ticks = self.one_second
        elif self.blind_ticks:
            self.blind_ticks -= 1
        side = self.look(ignore_ranges)
        reflex = self.react(side)
        if reflex:
            self.view.side = side = reflex
        away_mrad_s = self.avoid(side, reflex, not self.blind_ticks)
        urgency = (away_mrad_s if away_mrad_s > 0 else -away_mrad_s) - self.easy_mrad_s
        speed_mm_s = self.cruise_mm_s
        if reflex:
            speed_mm_s, turn_mrad_s = -self.reverse_mm_s, 0
        elif urgency > 0:
            speed_mm_s -= self.brake_mm_s * min(urgency, self.sharp_mrad_s) // self.sharp_mrad_s
            turn_mrad_s = 0
        self.drive(speed_mm_s, turn_mrad_s + away_mrad_s + self.wander())
