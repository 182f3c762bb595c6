"""Isotropic sequence order learning (Porr and Wörgötter, 2003).

    dw_j/dt = mu u_j dv/dt

Every weight follows the output, the reflex's too, so each also correlates with its own effect.
"""

from foreflex_fw.core.declarations import Param
from foreflex_fw.kernels.linear import add_scaled, dot
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.portable import hot

MU = Param("iso.rate", 0.0075, (0, 10), "", "ISO's learning rate")


class Iso(CorrelationRule):
    rate = MU

    @hot
    def step(self, plastic: bool) -> int:
        u, w, n = self.u, self.w, self.n
        self.u0 = u0 = self.filter()
        v = u0 + dot(w, u, 0, n + 1)
        if plastic:
            add_scaled(w, self.e, n + 1, self.mu, v - self.v, self.limit)
        self.v = v
        return v
