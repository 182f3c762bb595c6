"""A control for correlation learning: the same neuron, which never learns.

v = u0
"""

from foreflex_fw.learning.correlation import CorrelationRule


class Reflex(CorrelationRule):
    role = "baseline"

    def step(self, plastic: bool) -> int:
        self.u0 = self.filter()
        return self.u0
