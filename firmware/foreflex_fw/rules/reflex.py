"""A control for correlation learning: the same neuron, which never learns.

v = u0
"""

from foreflex_fw.kernels.linear import resonate
from foreflex_fw.learning.correlation import CorrelationRule


class Reflex(CorrelationRule):
    role = "baseline"

    def step(self, plastic: bool) -> int:
        resonate(self.u, self.x, self.source, self.k, self.d, self.y, self.dy, self.n + 1)
        self.u0 = self.u[self.n]
        return self.u0
