"""An attractive reflex for a robot that is not told which receiver is on the left.

A reflex that turns to the louder side needs to know that side. `Sides` learns it from turning, and
the neuron learns how hard to turn, as it does in the mirrored wiring.
"""

from foreflex_fw.behaviours.attraction import CorrelationSeeker, MixedSeeker
from foreflex_fw.behaviours.blank_seeking import BALANCE, BINS
from foreflex_fw.behaviours.roaming import STEERING
from foreflex_fw.behaviours.seeking import LOUDNESS
from foreflex_fw.core.board import BEACON_MAX
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import weight_as_signal
from foreflex_fw.learning.sides import Sides
from foreflex_fw.portable import Any, zeros

SIDE = Signal("side_beacon", ONE, "", "The first receiver's learned side; left is positive")


class BlankCorrelationSeeker(CorrelationSeeker):
    block = "blank-seek"

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        self.heard = zeros(2)
        self.sides = Sides(context, self.block, self.heard, self.rule.role == "learner")
        self.shown_side = context.signals.claim(SIDE)

    def step(self, first: int, second: int, reward: int) -> int:
        heard, sides = self.heard, self.sides
        heard[0] = first * (ONE // BEACON_MAX)
        heard[1] = second * (ONE // BEACON_MAX)
        sides.step(0)
        self.shown_side[0] = side = weight_as_signal(sides.s[0])
        if side < 0:
            first, second = second, first
        return CorrelationSeeker.step(self, first, second, reward)


class BlankMixedSeeker(MixedSeeker):
    block = "blank-seek"
    observed = BALANCE, LOUDNESS
    bins = BINS
    action_signal = STEERING
    fixed_side = 1
    adviser_class = BlankCorrelationSeeker
