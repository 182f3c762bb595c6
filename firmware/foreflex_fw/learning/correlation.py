"""The neuron that the correlation rules share: a filter bank, weights and a sum."""

from array import array

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import MILLION, packed
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.linear import dot
from foreflex_fw.learning.banks import Bank, Resonators
from foreflex_fw.portable import Any


class CorrelationRule:
    """v = (1 + w0) u0 + sum of w_j u_j, where u0 filters the reflex and u_j the predictors.

    The caller fills `x`, the predictors and then the reflex, each within ONE of zero, and calls
    `step`. The reflex comes last in `u` and `w` too, at place `n`. A weight learns
    from its entry in `e`, which is `u` itself unless the bank keeps traces.
    """

    family = "correlation"
    role = "learner"  # or a "baseline" that does not learn
    rate: "Param | None" = None

    def __init__(
        self, context: Context, name: str, predictors: int, bank_class: Any = Resonators
    ) -> None:
        bank: Bank = bank_class(context, name, predictors)
        self.bank, self.filter, self.filters, self.n = bank, bank.step, bank.filters, bank.n
        self.x, self.u, self.e, self.k = bank.x, bank.u, bank.e, bank.k
        self.w = context.weights.claim(name, bank.n + 1)
        self.ones = array("i", [ONE] * (bank.n + 1))
        self.u0 = self.v = 0  # as they were in the last step
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        limit = settings.scaled(self.bank.limit, WEIGHT_ONE)
        self.limit = -limit if self.bank.soft else limit  # as `add_scaled` takes it
        self.mu = packed(settings[self.rate], MILLION) if self.rate and not settings[FROZEN] else 0

    def step(self, plastic: bool) -> int:
        """Filter `x`, learn if `plastic`, and return v."""
        raise NotImplementedError

    def rest(self) -> None:
        """Empty the filters, as after a long silence."""
        self.bank.rest()
        self.u0 = self.v = 0

    def strength(self, predictor: int) -> int:
        """The sum of one predictor's weights: the response to it, if it were held at ONE."""
        start = predictor * self.filters
        return dot(self.w, self.ones, start, start + (self.filters if start < self.n else 1))
