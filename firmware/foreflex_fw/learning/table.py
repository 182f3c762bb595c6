"""A linear function of binary features, which learns through eligibility traces."""

from array import array

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import MILLION, packed
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.linear import gather
from foreflex_fw.kernels.traces import reinforce
from foreflex_fw.portable import Ints, hot, inlined, zeros

ALPHA = Param("td.rate", 0.1, (0, 1), "", "Step size of learned values")
GAMMA = Param("td.gamma", 0.9, (0, 1), "", "Discount a decision")
LAMBDA = Param("td.lambda", 0.7, (0, 1), "", "Trace decay a decision; 0 is one-step TD")
TRACES = Param(
    "td.traces", "accumulating", ("accumulating", "replacing"), "", "What a revisit does to a trace"
)


class Table:
    """`outputs` weights for each feature. A state `x` lists the `n` features that are active."""

    discounts = True

    def __init__(self, context: Context, name: str, features: int, n: int, outputs: int) -> None:
        self.n = n
        self.outputs = outputs
        self.w = context.weights.claim(name, features * outputs)
        self.e = zeros(features * outputs)
        self.alive = zeros(features * outputs + 1)
        self.values = zeros(outputs)
        self.no_baseline = zeros(outputs)

    def set_rates(
        self,
        settings: Settings,
        step_size: Param = ALPHA,
        trace_decay: Param = LAMBDA,
        weight_decay: "Param | None" = None,
    ) -> None:
        plastic = not settings[FROZEN]
        self.gamma = settings.scaled(GAMMA, ONE) if self.discounts else ONE
        alpha = plastic and packed(settings[step_size], MILLION * self.n)
        gamma_lambda = settings.scaled(trace_decay, self.gamma)
        accumulate = settings[TRACES] == "accumulating"
        shrink = settings.scaled(weight_decay, ONE) if plastic and weight_decay else 0
        self.rates = array("i", (self.n, self.outputs, alpha, gamma_lambda, accumulate, shrink))

    @hot
    @inlined
    def evaluate(self, x: Ints) -> int:
        """values[a] = w_a . x for each output a. Returns values[0]."""
        return gather(self.values, self.outputs, self.w, x, self.n)

    @hot
    @inlined
    def update(self, delta: int, x: Ints, a: int, baseline: Ints) -> int:
        """w += alpha delta e;  e = gamma lambda e + x (1[a] - baseline). Returns w_a . x."""
        return reinforce(self.w, self.e, self.alive, self.rates, delta, x, baseline, a)

    @inlined
    def end(self, delta: int) -> None:
        """w += alpha delta e;  e = 0."""
        self.update(delta, self.e, -1, self.no_baseline)
