"""No learning on board: an agent on the host chooses, and its heartbeat carries the action.

So an agent that hangs or dies falls silent, and the gate stops the robot. The answer to a decision
comes a tick later at best, and takes the place of the last action as it arrives.
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings, Signal
from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import ONE
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.portable import Any, Ints

ACTION = Param("external.action", 1, (0, 15), "", "The external rule's action", whole=True)

# Counts and a sum, so that a dropped frame loses no reward and no ending.
EXCHANGE = (
    Signal("external_action", 1, "", "The host's action, which holds until it sends another"),
    Signal("decisions", 1, "", "Decisions in this episode; 0 between episodes"),
    Signal("reward_sum", ONE, "", "All reward so far, modulo 1024"),
    Signal("episodes_finished", 1, "", "Episodes that came to their end"),
    Signal("episodes_abandoned", 1, "", "Episodes that were cut short"),
)
HELD, DECISIONS, REWARD, FINISHED, ABANDONED = range(len(EXCHANGE))
REWARD_MASK = 1024 * ONE - 1


class External(RewardRule):
    role = "agent"
    wiring = "mirrored"  # an agent was made for one wiring, so it must ask for another
    tiled = False

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.exchange = context.signals.claim(*EXCHANGE)
        problem.observation = context.signals.claim(*problem.observed)  # so that the host sees it
        self.values: dict[str, Any] = context.settings.values
        context.steer, context.actions = self.steer, self.actions
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.steer(settings.scaled(ACTION))

    def steer(self, action: int) -> None:
        """A short cut to setting ACTION. A log holds it as that, and so replays."""
        if action < self.actions:
            self.values[ACTION.name] = action * MILLION
            self.action = self.exchange[HELD] = action

    def act(self, x: Ints, reward: int) -> None:
        if self.exchange[DECISIONS]:
            self._earn(reward)
        self.exchange[DECISIONS] += 1

    def finish(self, reward: int) -> None:
        if self.exchange[DECISIONS]:
            self._earn(reward)
        self._end(FINISHED)

    def abandon(self) -> None:
        self._end(ABANDONED)

    def _earn(self, reward: int) -> None:
        self.exchange[REWARD] = (self.exchange[REWARD] + reward) & REWARD_MASK

    def _end(self, how: int) -> None:
        exchange = self.exchange
        if exchange[DECISIONS]:
            exchange[how] += 1
            exchange[DECISIONS] = 0
