"""Learning to follow a line from reward alone: the reflex punishes."""

from foreflex_fw.behaviours.floor_view import OFFSET, REFLEX, SLOPE, FloorView
from foreflex_fw.behaviours.following import Pace
from foreflex_fw.behaviours.roaming import STEERING
from foreflex_fw.behaviours.steering import BEND, full_turn_crad_s
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import limited, times
from foreflex_fw.learning.reward_loop import RewardLoop
from foreflex_fw.portable import Any

DECISIONS = Param("line.decisions_hz", 25, (0.5, 50), "Hz", "Decisions a second")
TILINGS = Param("line.tilings", 4, (1, 8), "", "Tilings; 1 is a table", whole=True, live=False)
OBSERVED = (
    Signal("seen_offset", ONE, "", "Where the line is, from right to left"),
    Signal("seen_drift", ONE, "", "How fast it moves to the left"),
)
PUNISHMENT = -ONE // 4
ACTION_SHARE = ONE * 2 // 3  # of a full reflex's turn


class RewardSteerer(RewardLoop):
    """An episode lasts until the line is lost. The baseline's own reflex overrules the action."""

    block = "blank-line"
    observed = OBSERVED
    bins = 4, 2
    actions = 3
    action_signal = STEERING
    idle_action = 1
    tilings = TILINGS
    decisions_hz = DECISIONS

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.bend_per_m = settings.scaled(BEND)

    def abandon(self) -> None:
        if self.deciding:
            self.finish(-ONE)

    def step(self, view: FloorView, pace: Pace) -> int:
        reflex = view.shown[REFLEX]
        if reflex:
            self.reward = min(self.reward, times(abs(reflex), PUNISHMENT))
        if self.due():
            drift = 4 * view.state[SLOPE]
            self.observation[0] = (ONE + view.shown[OFFSET]) // 2
            self.observation[1] = (ONE + limited(drift, ONE)) // 2
            self.decide()
        chosen = (1 - self.rule.action) * ACTION_SHARE if self.deciding else 0
        speed_mm_s = pace.toward(pace.cruise_mm_s, pace.rise_mm_s)
        v = reflex + times(ONE - abs(reflex), chosen)
        return times(v, full_turn_crad_s(speed_mm_s, self.bend_per_m))
