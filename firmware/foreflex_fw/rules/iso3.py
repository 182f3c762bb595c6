"""ISO learning with a third factor (Porr and Wörgötter, 2007).

    dw_j/dt = mu r u_j dv/dt,  r = max(0, d|u0|/dt) / omega

The relevance r is the onset of the reflex, made a pure number by the frequency omega of the
reflex's filter. Between reflexes it is zero, so a weight cannot drift on its own effect.
"""

from foreflex_fw.core.declarations import Param
from foreflex_fw.kernels.fixed_point import times_rise
from foreflex_fw.kernels.linear import add_scaled, dot
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.portable import hot

MU = Param("iso3.rate", 16, (0, 40), "", "ISO3's learning rate")


class Iso3(CorrelationRule):
    rate = MU

    @hot
    def step(self, plastic: bool) -> int:
        u, w, n = self.u, self.w, self.n
        u0 = self.filter()
        v = u0 + dot(w, u, 0, n)
        onset = abs(u0) - abs(self.u0)
        if plastic and onset > 0:
            add_scaled(w, self.e, n, self.mu, times_rise(v - self.v, onset, self.k[n]), self.limit)
        self.u0 = u0
        self.v = v
        return v
