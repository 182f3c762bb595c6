"""Learned steering along a line: the floor sensors predict the reflex that saves it from loss."""

from foreflex_fw.behaviours.floor_view import REFLEX, SPOILED, FloorView
from foreflex_fw.behaviours.following import Pace
from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import signal_as_rate, times
from foreflex_fw.kernels.linear import shrink
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.learning.lead_bank import LeadBank
from foreflex_fw.portable import Any

BEND = Param("line.reflex_per_m", 18, (1, 40), "1/m", "Curvature that a full reflex steers")
FORGETTING = Param(
    "lead.forgetting", 0.015, (0, 0.5), "", "Share of each weight that a full reflex takes away"
)
WEIGHTS = tuple(
    [
        Signal("weight_floor_%d" % i, ONE, "", "Summed weights of that floor input")
        for i in range(16)
    ]
)


def full_turn_crad_s(speed_mm_s: int, bend_per_m: int) -> int:
    """Held to what `times` can take with a response of 3."""
    return min(speed_mm_s * bend_per_m // 10, 5000)


class Steerer(CorrelationLoop):
    """It learns only while the reflex grows: what fades with a reflex did not cause it."""

    block = "blank-line"
    bank = LeadBank

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.inputs = len(context.senses.values("floor"))
        self.weights = WEIGHTS[: self.inputs]
        super().__init__(context, name, rule)
        self.ticks = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.bend_per_m = settings.scaled(BEND)
        self.forgetting = 0
        if self.rule.role == "learner" and not settings[FROZEN]:
            self.forgetting = settings.scaled(FORGETTING, ONE)

    def abandon(self) -> None:
        self.rule.rest()

    def step(self, view: FloorView, pace: Pace) -> int:
        rule, reflex = self.rule, view.shown[REFLEX]
        if not view.state[SPOILED]:
            x, seen = self.predictors, view.x
            for i in range(self.inputs):
                x[i] = seen[i]
        before = rule.u0
        plastic = reflex > before >= 0 or reflex < before <= 0
        v = self.respond(reflex, plastic)
        if plastic and self.forgetting:
            # Or a wobble would raise the gain, which raises the wobble.
            shrink(rule.w, rule.n, signal_as_rate(times(abs(rule.u0 - before), self.forgetting)))
        self.ticks = ticks = (self.ticks + 1) & 3
        if not ticks:
            self.show()
        speed_mm_s = pace.toward(pace.cruise_mm_s, pace.rise_mm_s)
        return times(v, full_turn_crad_s(speed_mm_s, self.bend_per_m))
