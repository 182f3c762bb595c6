"""Value iteration (Bellman, 1957), in a world with no chance in it:

    V(s) = max over a of r(s, a) + gamma V(s'(s, a))

A world is two tables, by state and action. An end leads to itself, with no reward.
"""

import numpy as np

from foreflex_base.arrays import Floats, Indices


def value_iteration(
    following: Indices, reward: Floats, gamma: float = 1
) -> tuple[Floats, Indices, int]:
    """The best values and policy, and the sweeps taken. With gamma 1, all must reach an end."""
    values, sweeps = np.zeros(len(following)), 0
    while True:
        q = reward + gamma * values[following]
        last, values, sweeps = values, q.max(axis=1), sweeps + 1
        if np.abs(values - last).max() < 1e-12:
            return values, q.argmax(axis=1), sweeps
