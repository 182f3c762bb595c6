"""The neuron that the correlation rules share: filter banks, weights and a sum."""

from array import array

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.wiring import is_blank
from foreflex_fw.exact import MILLION, packed, resonator
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.linear import dot
from foreflex_fw.portable import TYPE_CHECKING, zeros

if TYPE_CHECKING:
    from collections.abc import Iterator

FILTERS = Param("bank.filters", 5, (1, 10), "", "Filters a predictor", whole=True, live=False)
FASTEST = Param("bank.fastest_hz", 10, (0.5, 20), "Hz", "Filter j is tuned to this over j + 1")
REFLEX_FILTER = Param("bank.reflex_hz", 2, (0.2, 20), "Hz", "The reflex's own filter")
QUALITY = Param("bank.quality", 0.6, (0.51, 1), "", "Q of every filter; higher rings longer")
LIMIT = Param("bank.weight_limit", 0.35, (0.01, 4), "", "Bound on each filter's weight")
SOFT_LIMIT = Param(
    "bank.soft_limit", 0.7, (0.01, 4), "", "With blank wiring: steps shrink to none at this weight"
)


def _shape(settings: Settings) -> "tuple[int, int, int]":
    return settings[FASTEST], settings[REFLEX_FILTER], settings[QUALITY]


class CorrelationRule:
    """v = (1 + w0) u0 + sum of w_j u_j, where u0 filters the reflex and u_j the predictors.

    The caller fills `x`, the predictors and then the reflex, each within ONE of zero, and calls
    `step`. The reflex comes last in `u` and `w` too, at place `n`.
    """

    family = "correlation"
    role = "learner"  # or a "baseline" that does not learn
    rate: "Param | None" = None

    def __init__(self, context: Context, name: str, predictors: int) -> None:
        self.filters = filters = context.settings.scaled(FILTERS)
        self.n = n = predictors * filters
        self.soft = is_blank(name)
        self.x = zeros(predictors + 1)
        self.u = zeros(n + 1)
        self.w = context.weights.claim(name, n + 1)
        self.ones = array("i", [ONE] * (n + 1))
        self.source = array("i", [j // filters for j in range(n + 1)])
        self.k, self.d, self.y, self.dy = (zeros(n + 1) for _ in range(4))
        self.u0 = self.v = 0  # as they were in the last step
        self.shape = self.designed = 0, 0, 0
        self.designs: list[tuple[int, int]] = []  # k and d of each filter, for `designed`
        context.before_settings(self.design)
        context.on_settings(self.configure)
        context.when_built(context.on_settings, self.set_filters)  # it needs a deep stack

    def design(self, settings: Settings) -> "Iterator[bytes]":
        """Work out the filters, which takes a chip longer than a tick's period."""
        shape = fastest, reflex, quality = _shape(settings)
        if shape not in (self.shape, self.designed):
            designs, rate = [], settings[RATE]
            for j in range(1, self.filters + 2):
                yield b""
                cycles, steps = (fastest, rate * j) if j <= self.filters else (reflex, rate)
                designs.append(resonator(cycles, steps, quality))
            self.designed, self.designs = shape, designs

    def set_filters(self, settings: Settings) -> None:
        if (shape := _shape(settings)) != self.shape:
            for _ in self.design(settings):  # during a run, it is done already
                pass
            self.shape = shape
            for at in range(self.n + 1):
                self.k[at], self.d[at] = self.designs[at % self.filters if at < self.n else -1]

    def configure(self, settings: Settings) -> None:
        if self.soft:
            self.limit = -settings.scaled(SOFT_LIMIT, WEIGHT_ONE)  # as `add_scaled` takes it
        else:
            self.limit = settings.scaled(LIMIT, WEIGHT_ONE)
        self.mu = packed(settings[self.rate], MILLION) if self.rate and not settings[FROZEN] else 0

    def step(self, plastic: bool) -> int:
        """Filter `x`, learn if `plastic`, and return v."""
        raise NotImplementedError

    def rest(self) -> None:
        """Empty the filters, as after a long silence."""
        y, dy = self.y, self.dy
        for j in range(self.n + 1):
            y[j] = dy[j] = 0
        self.u0 = self.v = 0

    def strength(self, predictor: int) -> int:
        """The sum of one predictor's weights: the response to it, if it were held at ONE."""
        start = predictor * self.filters
        return dot(self.w, self.ones, start, start + (self.filters if start < self.n else 1))
