"""Neuronal TD over a serial-compound delay line (Montague, Dayan and Sejnowski, 1996).

v(t) = sum over tau of w(tau) u(t - tau)
delta(t) = r(t) + v(t + 1) - v(t)
w(tau) += rate delta(t) u(t - tau), summed over the trial
"""

import numpy as np

from foreflex_base.arrays import Floats


def neuronal_td(w: Floats, u: Floats, r: Floats, rate: float) -> tuple[Floats, Floats]:
    """Learn `w` from one trial of stimulus `u` and reward `r`. Returns its v and delta."""
    steps = len(u)
    v = np.convolve(u, w)[:steps]
    delta = r + np.diff(v, append=0)
    w += rate * np.correlate(delta, u, "full")[steps - 1 :]
    return v, delta
