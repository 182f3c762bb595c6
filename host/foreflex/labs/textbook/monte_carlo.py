"""Every-visit Monte Carlo with a constant step (Sutton and Barto, 2018, section 6.1).

Once the episode is over, for each step t of it:

    V(s_t) += rate (G_t - V(s_t)),  G_t = r_t + gamma G_(t+1)
"""

from collections.abc import Sequence

import numpy as np

from foreflex_base.arrays import Floats


def monte_carlo(
    values: Floats,
    states: Sequence[int],
    rewards: Sequence[float],
    rate: float,
    gamma: float = 1,
) -> None:
    """Learn `values` from one episode, where rewards[t] came on leaving states[t]."""
    returns = np.zeros(len(states) + 1)
    for t in reversed(range(len(states))):
        returns[t] = rewards[t] + gamma * returns[t + 1]
    for t, state in enumerate(states):
        values[state] += rate * (returns[t] - values[state])
