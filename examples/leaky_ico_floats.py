"""ICO whose weights leak away, in plain floats. `leaky_ico.py` is the same rule, made fast.

foreflex run avoid --rule examples/leaky_ico_floats.py --set rule.leak=0.0005
"""

from foreflex_fw.own import Correlation, Param, Signal


class Rule(Correlation):
    rate = Param(2.5, 0, 10, "Learning rate")
    leak = Param(0.00002, 0, 0.01, "Share of each weight lost in a tick")
    anticipation = Signal("The learned part of the output")

    def step(self, u: list[float], u0: float, du0: float) -> float:
        w = self.w
        learned = 0.0
        for j in range(len(u)):
            w[j] += self.rate * u[j] * du0 - self.leak * w[j]
            learned += w[j] * u[j]
        self.anticipation = learned
        return u0 + learned
