"""A two-layer network in the place of ICO's one neuron, taught by the reflex alone.

While the reflex grows, its growth is sent back through the network as the error. `lab two-layer`
shows where that beats a weighted sum. On a plain line it does not: see docs/labs.md.

foreflex run line --rule examples/two_layer.py
"""

import math

from foreflex_fw.own import Correlation, Param, Signal

HIDDEN = 4


class Rule(Correlation):
    rate = Param(0.3, 0, 10, "Learning rate")
    memory = Param(0.9, 0, 1, "Share of each input's trace that is left after a tick")
    anticipation = Signal("The network's output")

    def setup(self) -> None:
        n = len(self.w)
        self.hidden = self.weights("hidden", HIDDEN * n)
        self.out = self.weights("out", HIDDEN)  # zero, so at first only the reflex acts
        for at in range(HIDDEN * n):
            self.hidden[at] = self.random() - 0.5
        self.traces = [0.0] * n  # the error comes late, so it is laid on what went before

    def layer(self, x: list[float]) -> list[float]:
        w, n = self.hidden, len(x)
        return [math.tanh(sum(w[k * n + j] * x[j] for j in range(n))) for k in range(HIDDEN)]

    def step(self, u: list[float], u0: float, du0: float) -> float:
        e = self.traces = [x + self.memory * (old - x) for old, x in zip(self.traces, u)]  # noqa: B905
        if u0 * du0 > 0:
            error = self.rate * du0 / (0.3 + sum(x * x for x in e))
            for k, h in enumerate(self.layer(e)):
                back = error * self.out[k] * (1 - h * h)
                self.out[k] += error * h
                for j, x in enumerate(e):
                    self.hidden[k * len(e) + j] += back * x
        learned: float = sum(self.out[k] * h for k, h in enumerate(self.layer(u)))
        self.anticipation = learned
        return u0 + learned
