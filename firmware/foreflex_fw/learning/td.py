"""Backward TD(lambda) (Sutton, 1988), for prediction alone. With lambda = 0 it is TD(0).

delta = r + gamma V(s') - V(s)
w += alpha delta e;  e = gamma lambda e + x(s')
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Settings
from foreflex_fw.kernels.fixed_point import times_rounded
from foreflex_fw.learning.table import Table
from foreflex_fw.portable import Ints


class Td(Table):
    def __init__(self, context: Context, name: str, features: int, n: int) -> None:
        super().__init__(context, name, features, n, 1)
        self.value = 0
        self.begun = False
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.set_rates(settings)

    def step(self, x: Ints, reward: int) -> int:
        """Move on to a state, and return delta."""
        delta = 0
        if self.begun:
            delta = reward + times_rounded(self.gamma, self.evaluate(x)) - self.value
        self.value = self.update(delta, x, 0, self.no_baseline)
        self.begun = True
        return delta

    def finish(self, reward: int) -> int:
        """Move on to the end, whose value is 0, and return delta."""
        delta = reward - self.value if self.begun else 0
        self.end(delta)
        self.begun = False
        return delta
