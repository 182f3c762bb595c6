"""Learning to avoid from reward alone: a bump punishes."""

from foreflex_fw.behaviours.blank_avoidance import PlainView
from foreflex_fw.behaviours.mirror import Mirror
from foreflex_fw.behaviours.roaming import GAIN, REFLEX, STEERING
from foreflex_fw.behaviours.view import View
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.portable import Any, zeros
from foreflex_fw.rules.reflex import Reflex

TURN = Param("avoid.turn_rad_s", 4, (0, 12), "rad/s", "Turn rate of the turning actions")
DECISIONS = Param("avoid.decisions_hz", 5, (0.5, 25), "Hz", "Decisions a second")
TILINGS = Param("avoid.tilings", 4, (1, 8), "", "Tilings; 1 is a table", whole=True, live=False)
NOTICE = Param("avoid.notice", 0.2, (0.01, 1), "", "Nearness from which a reward rule steers")
CRASH = Param("reward.crash", -1, (-2, 0), "", "Reward for a bump in the avoid task")

OBSERVED = (
    Signal("seen_flank", ONE, "", "How near the obstacle is at the side"),
    Signal("seen_ahead", ONE, "", "How near it is ahead"),
)
ACTION = Signal("action", 1, "", "0 turns from the obstacle, 1 goes straight, 2 turns to it")
RANGES = tuple(
    [Signal("seen_range_%d" % i, ONE, "", "Nearness at that range input") for i in range(8)]
)


class RewardAvoider(RewardLoop):
    """An episode is one encounter: it begins when something is near, and ends clear or in a bump.

    The bump reflex is the baseline's own. Left and right are mirror images.
    """

    block = "avoid"
    observed: "tuple[Signal, ...]" = OBSERVED
    bins: "tuple[int, ...]" = 2, 2
    actions = 3
    action_signal = ACTION
    idle_action = 1
    tilings = TILINGS
    decisions_hz = DECISIONS
    view_class: Any = Mirror
    fixed_side = 0  # with -1, action 0 turns left wherever the obstacle is

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        self.reflex = Reflex(context, self.block + ".reflex", 0)
        self.shown_reflex = context.signals.claim(REFLEX)
        super().__init__(context, name, rule)
        self.view: View = self.view_class(context, zeros(len(self.observed)))
        self.bump_side = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.gain_mrad_s = settings.scaled(GAIN, 1000)
        self.turn_mrad_s = settings.scaled(TURN, 1000)
        self.notice = settings.scaled(NOTICE, ONE)
        self.crash = settings.scaled(CRASH, ONE)

    def step(self, side: int, reflex: int, plastic: bool) -> int:
        if (self.due() or reflex) and not self.busy:
            self.wait_ticks = 0
            near = self.view.near
            if not reflex and max(near) >= self.notice:
                for i in range(len(near)):
                    self.observation[i] = near[i]
                self.decide()
            elif self.deciding:
                self.finish(self.crash if reflex else 0)
        self.bump_side = reflex or self.bump_side
        self.reflex.x[0] = ONE if reflex else 0
        self.shown_reflex[0] = u0 = self.bump_side * self.reflex.step(False)
        turn_mrad_s = times(-u0, self.gain_mrad_s)
        if self.deciding and not reflex:
            turn_mrad_s += (self.rule.action - 1) * (self.fixed_side or side) * self.turn_mrad_s
        return turn_mrad_s


class BlankRewardAvoider(RewardAvoider):
    """It sees each sensor's nearness, and turns left, goes straight or turns right."""

    block = "blank-avoid"
    action_signal = STEERING
    view_class = PlainView
    fixed_side = -1

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        n = context.senses.range_count
        self.observed = RANGES[:n]
        self.bins = (2 if n <= 3 else 1,) * n  # or the table would outgrow a chip
        super().__init__(context, name, rule)
