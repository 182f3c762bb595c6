"""Filter banks: what a correlation rule makes of its inputs before it weighs them."""

from array import array

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings
from foreflex_fw.core.wiring import is_blank
from foreflex_fw.exact import resonator
from foreflex_fw.kernels.linear import resonate
from foreflex_fw.portable import TYPE_CHECKING, hot, zeros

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


class Bank:
    """`step` turns `x`, the predictors and then the reflex, into `u`, with the reflex at `n`."""

    limit: Param  # on each weight
    soft = False  # whether steps shrink as a weight nears it

    def __init__(self, predictors: int, filters: int) -> None:
        self.filters = filters
        self.n = n = predictors * filters
        self.x = zeros(predictors + 1)
        self.u = self.e = zeros(n + 1)  # `e` is what a weight learns from, if that is not `u`
        self.k = zeros(n + 1)  # each filter's frequency, in Q15 radians a step
        self.states = [self.u]

    def step(self) -> int:
        """Returns u0."""
        raise NotImplementedError

    def rest(self) -> None:
        """Empty the filters, as after a long silence."""
        for state in self.states:
            for j in range(self.n + 1):
                state[j] = 0


def _shape(settings: Settings) -> "tuple[int, int, int]":
    return settings[FASTEST], settings[REFLEX_FILTER], settings[QUALITY]


class Resonators(Bank):
    """Low-passes from fast to slow, which stretch a predictor until the reflex comes."""

    def __init__(self, context: Context, name: str, predictors: int) -> None:
        super().__init__(predictors, context.settings.scaled(FILTERS))
        self.soft = is_blank(name)
        self.limit = SOFT_LIMIT if self.soft else LIMIT
        n = self.n
        self.source = array("i", [j // self.filters for j in range(n + 1)])
        self.d, self.y, self.dy = zeros(n + 1), zeros(n + 1), zeros(n + 1)
        self.states = [self.y, self.dy]
        self.shape = self.designed = 0, 0, 0
        self.designs: list[tuple[int, int]] = []  # k and d of each filter, for `designed`
        context.before_settings(self.design)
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

    @hot
    def step(self) -> int:
        resonate(self.u, self.x, self.source, self.k, self.d, self.y, self.dy, self.n + 1)
        return self.u[self.n]
