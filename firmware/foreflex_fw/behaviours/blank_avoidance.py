"""Learned avoidance for a robot that is not told where its range sensors point.

Each sensor has two things to learn, both from zero. The rule learns from the bump reflex how hard
to turn when it sees something. `Sides` learns which way.
"""

from foreflex_fw.behaviours.avoidance import REFLEX_WEIGHT, CorrelationAvoider
from foreflex_fw.behaviours.view import View, further_mm
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import times, weight_as_signal
from foreflex_fw.learning.sides import Sides
from foreflex_fw.portable import Any, Ints, hot, inlined, zeros

WEIGHTS = tuple(
    [Signal("weight_range_%d" % i, ONE, "", "Summed weights of that range input") for i in range(8)]
)
SIDES = tuple(
    [Signal("side_range_%d" % i, ONE, "", "Its learned side; left is positive") for i in range(8)]
)
LATCH = ONE * 3 // 10
NUMB_S, FADING_S = 4, 2  # a swerve this long ignores the sensors, which fade over its last part


class PlainView(View):
    """Each sensor's nearness, in the order of its wire. The side is that of the last bump."""

    def __init__(self, context: Context, near: Ints) -> None:
        super().__init__(near)
        self.nearness = context.senses.nearness
        self.count, self.gain = len(self.nearness), ONE
        self.ignored = zeros(self.count)  # so much of each nearness does not count

    @inlined
    def look(self, ignore_ranges: bool) -> int:
        near, nearness, ignored = self.near, self.nearness, self.ignored
        gain = 0 if ignore_ranges else self.gain
        for i in range(self.count):
            near[i] = times(max(nearness[i] - ignored[i], 0), gain)
        return self.side


class SidedView(PlainView):
    """The side is that of the sensors that see something, as far as it has learned theirs."""

    sides: Ints

    def __init__(self, context: Context, near: Ints, response: Ints, learns: bool) -> None:
        super().__init__(context, near)
        learner = Sides(context, "blank-avoid", self.nearness, learns)
        self.sides, self.lean = learner.s, learner.step
        self.response = response
        self.bumpers, self.each_mm = context.senses.bumpers, context.senses.each_mm
        self.pressed = self.leftmost = self.rightmost = self.swerve_ticks = 0
        self.second = context.settings.scaled(RATE)

    @hot
    def look(self, ignore_ranges: bool) -> int:
        left, right = self.bumpers[0], self.bumpers[1]
        lean: int = self.lean(0 if self.pressed else left - right)
        self.pressed = left | right
        swerving = not -LATCH < self.response[0] < LATCH
        # In a swerve the side stays latched, since dithering means a bump. But it gives way when
        # what is near is plainly on the other side, or the robot would spin in a dead end.
        if lean * self.side < 0 and (not swerving or 6 * abs(lean) > sum(self.nearness)):
            self.side = -self.side
        if swerving or self.swerve_ticks:
            self._habituate(swerving)
        return PlainView.look(self, ignore_ranges)

    @inlined
    def _habituate(self, swerving: bool) -> None:
        """After a whole turn with no way out, the sensors count ever less, until there is one."""
        second = self.second
        ticks = self.swerve_ticks + (1 if swerving else -1)
        self.swerve_ticks = ticks = min(ticks, NUMB_S * second)
        self.gain = min(ONE * (NUMB_S * second - ticks) // (FADING_S * second), ONE)

    def rank(self, sensor: int) -> None:
        """Take note of how far out this sensor is, and if it is the leftmost or the rightmost."""
        sides = self.sides
        # One far out to the side sees what the robot will pass, and would keep it out of gaps.
        self.ignored[sensor] = max(4 * weight_as_signal(abs(sides[sensor])) - ONE, 0)
        if sides[sensor] > sides[self.leftmost]:
            self.leftmost = sensor
        if sides[sensor] < sides[self.rightmost]:
            self.rightmost = sensor

    def openness_mm(self) -> int:
        if self.leftmost == self.rightmost:
            return 0
        return further_mm(self.each_mm[self.leftmost], self.each_mm[self.rightmost])


class BlankCorrelationAvoider(CorrelationAvoider):
    block = "blank-avoid"
    view: SidedView

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.inputs = n = context.senses.range_count
        self.weights = WEIGHTS[:n] + (REFLEX_WEIGHT,)
        super().__init__(context, name, rule)
        self.shown_sides = context.signals.claim(*SIDES[:n])

    def make_view(self, context: Context) -> View:
        return SidedView(context, self.predictors, self.shown[1:], self.rule.role == "learner")

    def show(self) -> None:
        CorrelationAvoider.show(self)
        if (sensor := self.turn_to_show) < self.inputs:
            self.shown_sides[sensor] = weight_as_signal(self.view.sides[sensor])
            self.view.rank(sensor)
