"""A control for correlation learning: the same neuron, born with one weight everywhere.

v = u0 + w * sum of u_j
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.kernels import WEIGHT_ONE
from foreflex_fw.kernels.linear import dot
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.portable import Any, zeros

WEIGHT = Param("fixed.weight", 0.35, (-4, 4), "", "Every weight of the fixed rule")


class Fixed(CorrelationRule):
    role = "baseline"

    def __init__(self, context: Context, name: str, predictors: int, *bank: Any) -> None:
        super().__init__(context, name, predictors, *bank)
        self.w = zeros(self.n + 1)  # apart from the run's weights, which a host may load or reset
        context.on_settings(self.set_weights)

    def set_weights(self, settings: Settings) -> None:
        weight = settings.scaled(WEIGHT, WEIGHT_ONE)
        for j in range(self.n):
            self.w[j] = weight

    def step(self, plastic: bool) -> int:
        self.u0 = self.filter()
        return self.u0 + dot(self.w, self.u, 0, self.n)
