"""Learned avoidance: the range sensors predict the bump reflex."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.portable import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import Protocol

    class Avoider(Protocol):
        def step(self, side: int, flank: int, ahead: int, reflex: int, plastic: bool) -> int:
            """The turn rate in mrad/s, the reflex's share included.

            `side` is 1 if the obstacle is on the left, else -1; `flank` and `ahead` are nearness;
            `reflex` is the side of a bump, or 0.
            """

        def show(self) -> None: ...


GAIN = Param("reflex.turn_rad_s", 6, (0, 12), "rad/s", "Turn rate for a full response")

REFLEX = Signal("reflex", ONE, "", "The filtered bump reflex u0; positive for a bump on the left")
RESPONSE = Signal("response", ONE, "", "The avoidance neuron's output v; positive turns right")
WEIGHTS = (
    Signal("weight_flank", ONE, "", "Summed weights of the side sensors"),
    Signal("weight_ahead", ONE, "", "Summed weights of the centre sensor"),
    Signal("weight_reflex", ONE, "", "What the reflex's weight has gained over 1"),
)


class CorrelationAvoider(CorrelationLoop):
    """The neuron works in a mirror: it learns how hard to turn away, whichever the side.

    So one lesson serves both sides, and a change of side cannot teach it the wrong sign.
    """

    block = "avoid"
    inputs = 2
    weights = WEIGHTS
    faded = ONE // 25

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.shown = context.signals.claim(REFLEX, RESPONSE)
        super().__init__(context, name, rule)
        self.bump_side = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.gain_mrad_s = settings.scaled(GAIN, 1000)

    def step(self, side: int, flank: int, ahead: int, reflex: int, plastic: bool) -> int:
        predictors, shown = self.predictors, self.shown
        if reflex:
            self.bump_side = reflex
        predictors[0] = flank
        predictors[1] = ahead
        v = self.respond(ONE if reflex else 0, plastic)
        u0 = self.rule.u0
        shown[0] = inborn = self.bump_side * u0
        v = inborn + side * (v - u0)
        # Past a full response the robot would spin round into what it had turned from.
        shown[1] = v = limited(v, ONE)
        return times(-v, self.gain_mrad_s)
