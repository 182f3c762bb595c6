"""ICO whose weights leak away, so that it forgets what it no longer needs.

foreflex run avoid --rule examples/leaky_ico.py --set rule.leak=0.0005
"""

from foreflex_fw.own import IntegerCorrelation, Rate, Signal, Vector


class Rule(IntegerCorrelation):
    rate = Rate(2.5, 0, 10, "Learning rate")
    leak = Rate(0.00002, 0, 0.01, "Share of each weight lost in a tick")
    anticipation = Signal("The learned part of the output")

    def step(self, u: Vector, u0: int, du0: int) -> int:
        w = self.w
        w.decay(self.leak)
        w.add(self.rate, du0, u)
        learned: int = w.dot(u)
        self.anticipation = learned
        return u0 + learned
