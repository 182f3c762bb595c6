"""The reward loop: a few times a second, from observation and reward to an action.

A rule chooses in one tick and learns in the next, so that neither tick is long. If it has more to
learn, it gets every second tick until the next decision.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Refusal, Settings, Signal
from foreflex_fw.exact import divide
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.loop import Loop
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.learning.tiles import Tiles
from foreflex_fw.portable import Any, inlined, zeros

MOST_WEIGHTS = 3072  # with their traces, a quarter of a Pico's heap

DECISION = (
    Signal("reward", ONE, "", "Reward before the last decision"),
    Signal("value", ONE, "", "Value of the state at the last decision"),
    Signal("td_error", ONE, "", "TD error at the last decision"),
)


class RewardLoop(Loop):
    """A subclass declares the following, and calls `due` in each tick.

    When a decision is due, it fills `observation` and calls `decide`. `rule.action` then holds.
    """

    block: str  # its weights are named after this, and then the rule
    title = "this task"  # in a refusal
    observed: "tuple[Signal, ...]"  # the observation; their names start with "seen_"
    bins: "tuple[int, ...]"  # how finely each of them is tiled
    actions: int
    action_signal: Signal  # says what each action does
    idle_action = 0  # the one that is shown between episodes
    tilings: Param
    decisions_hz: Param
    goal = False  # these two as in `Problem`
    shaping: "Param | None" = None

    def __init__(self, context: Context, name: str, rule: Any) -> None:
        super().__init__(context, name, rule)
        features = n = 0
        self.encode = None
        if getattr(rule, "tiled", True):  # a user's rule comes as a function
            n = context.settings.scaled(self.tilings)
            tiles = Tiles(self.bins, n)
            features, self.encode = tiles.features, tiles.encode
        if features * self.actions > MOST_WEIGHTS:
            cure = "observe fewer numbers, use fewer bins or tilings, or take --rule dqn"
            raise Refusal("%s would need over %d weights; %s" % (self.title, MOST_WEIGHTS, cure))
        problem = Problem(features, n, self.actions, self.observed, self.goal, self.shaping)
        self.rule: RewardRule = rule(context, self.block + "." + name, problem)
        self.observation = problem.observation
        self.active = zeros(n) if n else problem.observation
        self.act = self.rule.act  # bound once, for speed
        self.shown = context.signals.claim(self.action_signal, *DECISION)
        self.shown[0] = self.idle_action
        self.reward = 0  # since the last decision; the subclass adds to it
        self.wait_ticks = 0
        self.deciding = False  # from an episode's first decision to its end
        context.on_settings(self.set_period)

    def set_period(self, settings: Settings) -> None:
        self.period_ticks = max(1, divide(settings[RATE], settings[self.decisions_hz]))

    @inlined
    def due(self) -> bool:
        """Catch up on learning, and say whether it is time for a decision."""
        rule = self.rule
        self.busy = busy = rule.pending or (
            rule.backlog > 0 and self.wait_ticks > 1 and not self.wait_ticks & 1
        )
        if busy:
            self._learn()
        if self.deciding:
            self.shown[0] = rule.action  # which a host may change between decisions
        if self.wait_ticks > 1:
            self.wait_ticks -= 1
            return False
        self.wait_ticks = 0
        return True

    @inlined
    def decide(self) -> None:
        rule, shown = self.rule, self.shown
        if self.encode:
            self.encode(self.observation, self.active)
        self.act(self.active, self.reward)
        shown[0] = rule.action
        shown[1] = self.reward
        shown[2] = rule.value
        shown[3] = rule.delta
        self.reward = 0
        self.wait_ticks = self.period_ticks
        self.deciding = self.busy = True

    def can_end(self) -> bool:
        # With a decision in every tick there is no better time to wait for.
        return not self.rule.pending or self.wait_ticks <= 1

    def finish(self, reward: int) -> None:
        self.shown[1] = reward = self.reward + reward
        self._end()
        self.rule.finish(reward)
        self.shown[3] = self.rule.delta

    def abandon(self) -> None:
        self._end()
        self.rule.abandon()

    def _end(self) -> None:
        if self.rule.pending:
            self._learn()
        self.shown[0] = self.idle_action
        self.reward = 0
        self.deciding = False
        self.busy = True

    def _learn(self) -> None:
        rule = self.rule
        rule.learn(self.active)
        self.shown[2] = rule.value
        self.shown[3] = rule.delta
