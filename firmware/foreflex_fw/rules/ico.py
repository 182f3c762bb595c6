"""Input correlation learning (Porr and Wörgötter, 2006).

    dw_j/dt = mu u_j du0/dt

A weight changes only while the reflex does, so learning ends when the reflex falls silent.
"""

from foreflex_fw.core.declarations import Param
from foreflex_fw.kernels.linear import add_scaled, dot
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.portable import hot

MU = Param("ico.rate", 2.5, (0, 10), "", "ICO's learning rate")


class Ico(CorrelationRule):
    rate = MU

    @hot
    def step(self, plastic: bool) -> int:
        u, w, n = self.u, self.w, self.n
        u0 = self.filter()
        if plastic and u0 != self.u0:
            add_scaled(w, self.e, n, self.mu, u0 - self.u0, self.limit)
        self.u0 = u0
        return u0 + dot(w, u, 0, n)
