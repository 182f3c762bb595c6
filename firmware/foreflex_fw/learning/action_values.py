"""What SARSA and Q-learning share: a table of action values.

Q(s, a) = optimism + w_a . x(s)
"""

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.fixed_point import discounted
from foreflex_fw.learning.exploration import Explorer
from foreflex_fw.learning.reward import Problem
from foreflex_fw.learning.table import Table
from foreflex_fw.portable import TYPE_CHECKING, Ints, hot, inlined

if TYPE_CHECKING:
    from collections.abc import Callable

OPTIMISM = Param("explore.optimism", 0, (-2, 2), "", "Value of an action that was never tried")
# A search for a distant reward needs a reason to try everything. Where all reward is punishment,
# zero already is one.
GOAL_OPTIMISM = Param("explore.seek_optimism", 0.2, (-2, 2), "", "That value when seeking a goal")


class ActionValues(Explorer):
    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.q = Table(context, name + ".q", problem.features, problem.n, problem.actions)
        self.begun = False
        self.find_error: Callable[[], int] = self.td_error  # bound once, for speed
        context.on_settings(self.q.set_rates)
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.optimism = settings.scaled(GOAL_OPTIMISM if self.problem.goal else OPTIMISM, ONE)

    def td_error(self) -> int:
        """The error to learn from, by `error`. `action` is chosen, in the state of `q.values`."""
        raise NotImplementedError

    @hot
    def act(self, x: Ints, reward: int) -> None:
        self.q.evaluate(x)
        self.pick(self.q.values)
        self.reward = reward
        self.pending = True

    @hot
    def learn(self, x: Ints) -> None:
        q = self.q
        self.value = self.optimism + q.update(self.find_error(), x, self.action, q.no_baseline)
        self.begun = True
        self.pending = False

    @inlined
    def error(self, reward: int, next_value: int) -> int:
        """delta = r + gamma Q(s', .) - Q(s, a), where `next_value` is from `q.values`."""
        ahead = self.optimism + next_value
        self.delta = reward + discounted(ahead, self.q.gamma) - self.value if self.begun else 0
        return self.delta

    def finish(self, reward: int) -> None:
        self.q.end(self.error(reward, -self.optimism))
        self.begun = False

    def abandon(self) -> None:
        self.q.end(0)
        self.begun = False
