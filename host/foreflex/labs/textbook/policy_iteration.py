"""Policy iteration (Howard, 1960), in a world as for `value_iteration`. In turn:

V(s) = r(s, pi(s)) + gamma V(s'(s, pi(s)))
pi(s) = argmax over a of r(s, a) + gamma V(s'(s, a))
"""

import numpy as np

from foreflex_base.arrays import Floats, Indices

DOUBLINGS = 24  # a horizon of 17 million steps, which gives a loop a value when gamma is 1


def policy_iteration(
    following: Indices, reward: Floats, gamma: float = 1
) -> tuple[Floats, Indices, int]:
    """The best values and policy, and the rounds taken."""
    states = np.arange(len(following))
    policy, rounds = np.zeros_like(states), 0
    while True:
        values, ahead, discount = reward[states, policy], following[states, policy], gamma
        for _ in range(DOUBLINGS):
            values, ahead, discount = values + discount * values[ahead], ahead[ahead], discount**2
        q = reward + gamma * values[following]
        better, rounds = q.max(axis=1) > q[states, policy] + 1e-9, rounds + 1
        if not better.any():
            return values, policy, rounds
        policy = np.where(better, q.argmax(axis=1), policy)
