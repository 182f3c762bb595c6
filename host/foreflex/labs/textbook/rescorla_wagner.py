"""The Rescorla-Wagner rule (Rescorla and Wagner, 1972), once a trial:

w += rate (r - w . u) u
"""

import numpy as np
from numpy.typing import ArrayLike

from foreflex_base.arrays import Floats


def rescorla_wagner(stimuli: ArrayLike, rewards: ArrayLike, rate: float) -> Floats:
    """The weights after each trial, from zero. `stimuli` has a row a trial."""
    rows = np.asarray(stimuli, float)
    w = np.zeros(rows.shape[1])
    history = np.empty_like(rows)
    for trial, (u, r) in enumerate(zip(rows, np.asarray(rewards, float), strict=True)):
        w += rate * (r - w @ u) * u
        history[trial] = w
    return history
