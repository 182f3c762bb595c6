"""A two-layer network in a closed loop, taught by the error that a reflex corrects too late.

The idea is Daryanavard and Porr's (Neural Computation 32, 2020); this small form of it is ours:

    h = tanh(W u);  y = v . h
    v += rate e h;  W += rate e (v (1 - h^2)) u

No one gives it a target. The error e is what its own earlier output left for the reflex.
"""

import numpy as np

from foreflex_base.arrays import Floats


class ClosedLoopNetwork:
    def __init__(self, inputs: int, hidden: int, rate: float, rng: np.random.Generator) -> None:
        self.rate = rate
        self.w = rng.uniform(-1, 1, (hidden, inputs))
        self.v = np.zeros(hidden)  # so that at first only the reflex acts

    def step(self, u: Floats, error: float) -> float:
        h = np.tanh(self.w @ u)
        self.w += self.rate * error * np.outer(self.v * (1 - h * h), u)
        self.v += self.rate * error * h
        return float(self.v @ h)
