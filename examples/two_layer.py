"""A two-layer network in the place of ICO's one neuron, taught by the reflex alone.

The reflex's change is sent back through the network as the error. On a line it learns to steer
a little more slowly than ICO, and ends as close to the line: docs/results.md has the figures.
`lab two-layer` shows where a network beats a weighted sum.

foreflex run line --rule examples/two_layer.py
"""

import math

from foreflex_fw.own import Correlation, Param, Signal

HIDDEN = 4


class Rule(Correlation):
    rate = Param(1.5, 0, 10, "Learning rate")
    forgetting = Param(0.015, 0, 0.5, "Share of each hidden weight that a full reflex takes away")
    anticipation = Signal("The network's output")

    def setup(self) -> None:
        # The hidden weights are zero, so at first only the reflex acts. The output's are not,
        # or no error could pass back through them, and they differ, so that the units do.
        self.hidden = self.weights("hidden", HIDDEN * len(self.w))
        self.out = self.weights("out", HIDDEN)
        for k in range(HIDDEN):
            self.out[k] = (0.3 + 0.4 * self.random()) * (-1) ** k

    def layer(self, x: list[float]) -> list[float]:
        w, n = self.hidden, len(x)
        return [math.tanh(sum(w[k * n + j] * x[j] for j in range(n))) for k in range(HIDDEN)]

    def step(self, u: list[float], u0: float, du0: float) -> float:
        if u0 * du0 > 0:
            e = self.traces  # the error comes late, so it is laid on what went before
            error, kept = self.rate * du0, 1 - self.forgetting * abs(du0)
            for k, h in enumerate(self.layer(e)):
                back = error * self.out[k] * (1 - h * h)
                self.out[k] += error * h
                for j, x in enumerate(e):
                    at = k * len(e) + j
                    self.hidden[at] = kept * self.hidden[at] + back * x
        learned: float = sum(self.out[k] * h for k, h in enumerate(self.layer(u)))
        self.anticipation = learned
        return u0 + learned
