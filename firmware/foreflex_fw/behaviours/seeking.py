"""Steering by the dock's beacon: what all seekers share, and the one that learns from reward."""

from foreflex_fw.behaviours.roaming import AVOIDERS
from foreflex_fw.core.board import BEACON_MAX
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.portable import TYPE_CHECKING, Any, hot, inlined

if TYPE_CHECKING:
    from foreflex_fw.learning.loop import Loop

    class Seeker(Loop):
        """Steers during a search, from `begin` until `finish` or `abandon`."""

        def step(self, left: int, right: int, reward: int) -> int:
            """The turn rate in mrad/s, from the receivers' counts and this tick's reward."""
            raise NotImplementedError


LOOPS = {
    "reward": {
        "blank": "behaviours.blank_seeking.BlankRewardSeeker",
        "mirrored": "behaviours.seeking.RewardSeeker",
    },
    "correlation": {
        "blank": "behaviours.blank_attraction.BlankCorrelationSeeker",
        "mirrored": "behaviours.attraction.CorrelationSeeker",
    },
    "mixed": {
        "blank": "behaviours.blank_attraction.BlankMixedSeeker",
        "mirrored": "behaviours.attraction.MixedSeeker",
    },
    "underneath": AVOIDERS,
}
CONTROLLERS = {
    "braitenberg": "behaviours.braitenberg.Braitenberg",
    "wall-following": "behaviours.braitenberg.WallBraitenberg",
}

TURN = Param("seek.turn_rad_s", 2, (0, 6), "rad/s", "Turn rate of the turning actions")
DECISIONS = Param("seek.decisions_hz", 5, (0.5, 25), "Hz", "Decisions a second")
TILINGS = Param("seek.tilings", 4, (1, 8), "", "Tilings; 1 is a table", whole=True, live=False)
MEMORY = Param("seek.memory_s", 1.6, (0.2, 20), "s", "How long a lost beacon's side is acted on")
BLIND = Param("seek.blind_s", 8, (0, 60), "s", "Then wander this long before looking again")
SHAPING = Param("reward.shaping", 3, (0, 4), "", "Reward for the beacon growing from 0 to full")

LOUDNESS = Signal("seen_loudness", ONE, "", "The receivers' sum, as a share of the most")
OBSERVED = (
    Signal("seen_one_sided", ONE, "", "The receivers' difference over their sum; 1 with no beacon"),
    LOUDNESS,
)
ACTION = Signal("action", 1, "", "0 turns to the louder side, 1 goes straight, 2 turns away")
JUMP = 5


class RewardSeeker(RewardLoop):
    """Turns towards the louder side, goes straight, or turns away: which is right, it learns.

    Left and right are mirror images, so each lesson counts for both.
    """

    block = "seek"
    observed = OBSERVED
    bins = 2, 1
    actions = 3
    action_signal = ACTION
    idle_action = 1
    tilings = TILINGS
    decisions_hz = DECISIONS
    goal = True
    shaping = SHAPING
    fixed_side = 0  # with 1 there is no mirror: action 0 turns left, whichever side is louder

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        self.last_side = 1
        context.on_settings(self.configure)
        self.begin()

    def configure(self, settings: Settings) -> None:
        self.turn_mrad_s = settings.scaled(TURN, 1000)
        self.memory_ticks = settings.ticks(MEMORY)
        self.cycle_ticks = self.memory_ticks + settings.ticks(BLIND)
        self.reward_a_count = divide(settings[SHAPING] * ONE, MILLION * 4 * BEACON_MAX)

    def begin(self) -> None:
        self.wait_ticks = 2  # the tick that begins a search has enough to do
        self.reward = self.towards_mrad_s = self.lost_ticks = 0
        self.strength = -1

    @hot
    def step(self, left: int, right: int, reward: int) -> int:
        if left + right < 2:  # a lone count may be stray light
            self.lost_ticks = (self.lost_ticks + 1) % self.cycle_ticks
        else:
            self.lost_ticks = 0
            if left != right:
                self.last_side = 1 if left > right else -1
        self.reward += reward
        if self.due():
            if self.lost_ticks < self.memory_ticks:
                self._observe(left, right)
                self.decide()
                self.towards_mrad_s = (self.fixed_side or self.last_side) * self.turn_mrad_s
            else:
                # With nothing to go on, turning would only circle: leave it to the wander.
                self.abandon()
                self.wait_ticks = self.period_ticks
                self.towards_mrad_s = 0
                self.strength = -1
        return (1 - self.rule.action) * self.towards_mrad_s

    @inlined
    def _observe(self, left: int, right: int) -> None:
        total = left + right
        difference = left - right if left > right else right - left
        # Out of hearing is the far end of one-sided: what is learned there carries over.
        one_sided = difference * ONE // total if total > 1 else ONE
        balance = (ONE + self.last_side * one_sided) // 2
        self.observation[0] = balance if self.fixed_side else one_sided
        self.observation[1] = total * (ONE // 2 // BEACON_MAX)
        # The sum alone hardly changes near dead ahead, where aim matters most.
        strength = 2 * total - difference
        if self.strength >= 0:
            # A larger jump is an obstacle's shadow, and no credit to the last action.
            gain = strength - self.strength
            self.reward += limited(gain, JUMP) * self.reward_a_count
        self.strength = strength
