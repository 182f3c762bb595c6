"""How a correlation rule is wired to the beacon: an attractive reflex, as in food retrieval."""

from foreflex_fw.behaviours.seeking import MEMORY, TURN, RewardSeeker
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times, weight_as_signal
from foreflex_fw.learning.correlation_loop import CorrelationLoop
from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.rules.ico import Ico

if TYPE_CHECKING:
    from foreflex_fw.rules.ico_ac import IcoAc

NEAR = Param("attract.near_counts", 7, (1, 8), "", "Louder count that arms the reflex", True)
SLACK = Param("attract.slack_counts", 4, (0, 7), "", "Difference that the reflex lets pass", True)
HOLD = Param("attract.hold_s", 0.4, (0.04, 2), "s", "How long the reflex outlasts a miss")

REFLEX_GAIN = 8  # the neuron sees an eighth of the reflex, so that no one miss teaches too much
FADED = ONE // REFLEX_GAIN // 16
WIDEST = 4  # differences between the receivers beyond this all look alike

ATTRACTION = Signal("attraction", ONE, "", "The filtered attractive reflex")
WEIGHT = Signal("weight_beacon", ONE, "", "Summed weights of the beacon's one-sidedness")
MIX = Signal("mix", ONE, "", "m in (1 + m) ICO + (1 - m) actor")


class CorrelationSeeker(CorrelationLoop):
    """Close to the dock and aimed past it, a reflex turns the robot in. From afar it must learn to.

    A robot that arrives well aimed never trips the reflex, so its weights settle. The neuron
    works in a mirror: it learns how hard to turn to the louder side. While the reflex steers it
    masks the predictor, and ICO credits that fall.
    """

    block = "seek"
    inputs = 1
    weights = (WEIGHT,)
    faded = FADED

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.shown = context.signals.claim(ATTRACTION)
        super().__init__(context, name, rule)
        self.side = 1
        self.lost_ticks = self.heard_ticks = self.held_ticks = self.v = 0
        self.warned = False
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.turn_mrad_s = settings.scaled(TURN, 1000)
        self.memory_ticks = settings.ticks(MEMORY)
        self.near = settings.scaled(NEAR)
        self.hold_ticks = settings.ticks(HOLD)
        self.slack = settings.scaled(SLACK)

    def begin(self) -> None:
        CorrelationLoop.begin(self)
        self.lost_ticks = self.memory_ticks
        self.heard_ticks = self.held_ticks = 0
        self.warned = False

    def step(self, left: int, right: int, reward: int) -> int:
        rule, predictors = self.rule, self.predictors
        total, difference = left + right, abs(left - right)
        if total > 1:  # a lone count may be stray light
            self.lost_ticks = 0
            self.heard_ticks += 1
            predictors[0] = ONE if difference >= WIDEST else difference * (ONE // WIDEST)
            if difference:
                self.side = 1 if left > right else -1
        else:
            self.lost_ticks += 1
            self.heard_ticks = 0
            predictors[0] = ONE if self.lost_ticks < self.memory_ticks else 0
        if difference > self.slack and total + difference >= 2 * self.near:
            if not self.held_ticks and rule.u0 <= FADED:
                # A miss that came with no time to steer says nothing about the steering.
                self.warned = self.heard_ticks > self.memory_ticks
            self.held_ticks = self.hold_ticks
        elif self.held_ticks:
            self.held_ticks -= 1
        v = self.respond(ONE // REFLEX_GAIN if self.held_ticks else 0, self.warned)
        v += (REFLEX_GAIN - 1) * rule.u0
        self.v = v = limited(v, ONE)
        self.shown[0] = REFLEX_GAIN * rule.u0
        if rule.u0 or not self.heard_ticks & 15:
            self.show()
        return times(self.side * v, self.turn_mrad_s)


class MixedSeeker(RewardSeeker):
    """An attractive ICO neuron, and a reward rule that also weighs its advice."""

    rule: "IcoAc"
    adviser_class = CorrelationSeeker

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.adviser = self.adviser_class(context, name + ".ico", Ico)
        super().__init__(context, name, rule)
        self.mix = context.signals.claim(MIX)

    def begin(self) -> None:
        RewardSeeker.begin(self)
        self.adviser.begin()
        self.rule.action = self.idle_action

    def step(self, left: int, right: int, reward: int) -> int:
        rule = self.rule
        adviser = self.adviser
        adviser.step(left, right, 0)
        rule.advice = adviser.side * adviser.v if self.fixed_side else adviser.v
        RewardSeeker.step(self, left, right, reward)
        self.mix[0] = weight_as_signal(rule.m[0])
        if self.lost_ticks >= self.memory_ticks:
            return 0
        output = rule.output()
        return times((self.fixed_side or self.last_side) * limited(output, ONE), self.turn_mrad_s)
