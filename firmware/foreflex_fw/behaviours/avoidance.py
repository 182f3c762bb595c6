"""Learned avoidance: the range sensors predict the bump reflex."""

from foreflex_fw.behaviours.roaming import GAIN, REFLEX
from foreflex_fw.behaviours.view import View
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.portable import Any, hot

RESPONSE = Signal("response", ONE, "", "The avoidance neuron's output v; positive turns right")
REFLEX_WEIGHT = Signal("weight_reflex", ONE, "", "What the reflex's weight has gained over 1")
WEIGHTS = (
    Signal("weight_flank", ONE, "", "Summed weights of the side sensors"),
    Signal("weight_ahead", ONE, "", "Summed weights of the centre sensor"),
    REFLEX_WEIGHT,
)


class CorrelationAvoider(CorrelationLoop):
    """The neuron works in a mirror: it learns how hard to turn away, whichever the side.

    So one lesson serves both sides, and a change of side cannot teach it the wrong sign.
    """

    block = "avoid"
    inputs = 2
    weights: "tuple[Signal, ...]" = WEIGHTS
    faded = ONE // 25

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.shown = context.signals.claim(REFLEX, RESPONSE)
        super().__init__(context, name, rule)
        self.view = self.make_view(context)
        self.bump_side = 0
        context.on_settings(self.configure)

    def make_view(self, context: Context) -> View:
        from foreflex_fw.behaviours.mirror import Mirror  # here, to spare other runs' heap

        return Mirror(context, self.predictors)

    def configure(self, settings: Settings) -> None:
        self.gain_mrad_s = settings.scaled(GAIN, 1000)

    @hot
    def step(self, side: int, reflex: int, plastic: bool) -> int:
        shown = self.shown
        if reflex:
            self.bump_side = reflex
        v = self.respond(ONE if reflex else 0, plastic)
        u0 = self.rule.u0
        shown[0] = inborn = self.bump_side * u0
        v = inborn + side * (v - u0)
        # Past a full response the robot would spin round into what it had turned from.
        shown[1] = v = limited(v, ONE)
        return times(-v, self.gain_mrad_s)
