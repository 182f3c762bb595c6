"""The correlation loop: predictors and a reflex go in, and the neuron's response comes out."""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Signal
from foreflex_fw.learning.banks import Resonators
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.learning.loop import Loop
from foreflex_fw.portable import TYPE_CHECKING, Any, inlined

if TYPE_CHECKING:
    from collections.abc import Callable


class CorrelationLoop(Loop):
    """A subclass declares the following. In each tick it fills `predictors` and calls `respond`."""

    block: str  # its weights are named after this, and then the rule
    inputs: int  # how many predictors there are
    bank: Any = Resonators
    weights: "tuple[Signal, ...]" = ()  # show each predictor's summed weights, then the reflex's
    # Until the filtered reflex has faded to this, it masks the predictors. Only what came before
    # may be blamed for it: predictors that rise as it fades would undo the lesson.
    faded: "int | None" = None

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        self.rule: CorrelationRule = rule(context, self.block + "." + name, self.inputs, self.bank)
        self.predictors = self.rule.x  # each within ONE of zero
        self.strengths = context.signals.claim(*self.weights)
        self.turn_to_show = 0
        self.reflex_at: int = self.inputs
        self.masks, self.quiet = self.faded is not None, int(self.faded or 0)
        self.step_rule: Callable[[bool], int] = self.rule.step  # bound once, for speed

    def begin(self) -> None:
        self.rule.rest()  # what rings on from the last episode has nothing to do with this one

    @inlined
    def respond(self, reflex: int, plastic: bool) -> int:
        """Learn if `plastic`, and return v: the filtered reflex `rule.u0`, and what predicts it."""
        x = self.predictors
        if self.masks and (reflex or abs(self.rule.u0) > self.quiet):
            for j in range(self.reflex_at):
                x[j] = 0
        x[self.reflex_at] = reflex
        return self.step_rule(plastic)

    def show(self) -> None:
        if self.weights:
            self.turn_to_show = turn = (self.turn_to_show + 1) % len(self.weights)
            self.strengths[turn] = self.rule.strength(turn)
