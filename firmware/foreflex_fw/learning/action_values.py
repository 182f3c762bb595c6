"""What SARSA and Q-learning share: a table of action values, and annealed exploration.

    Q(s, a) = optimism + w_a . x(s)

After t decisions, epsilon or the temperature has fallen by halving / (halving + t).
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels import ONE, SHARPEST, SHARPNESS_ONE, WEIGHT_MAX
from foreflex_fw.kernels.fixed_point import discounted, times
from foreflex_fw.kernels.sampling import choose, draw
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.learning.table import Table
from foreflex_fw.portable import Ints, zeros

METHOD = Param("explore.method", "epsilon", ("epsilon", "softmax"), "", "How sarsa and q explore")
EPSILON = Param("explore.epsilon", 0.1, (0, 1), "", "Share of random actions, at first")
TEMPERATURE = Param("explore.temperature", 0.05, (0.005, 4), "", "Softmax temperature, at first")
HALVING = Param(
    "explore.halving", 300, (0, 60_000), "", "Decisions until exploration halves; 0 is never", True
)
OPTIMISM = Param("explore.optimism", 0, (-2, 2), "", "Value of an action that was never tried")
# A search for a distant reward needs a reason to try everything. Where all reward is punishment,
# zero already is one.
GOAL_OPTIMISM = Param("explore.seek_optimism", 0.2, (-2, 2), "", "That value when seeking a goal")


class ActionValues(RewardRule):
    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        self.q = Table(context, name + ".q", problem.features, problem.n, problem.actions)
        self.age = context.weights.claim(
            name + ".age", 1
        )  # decisions made, so that it is saved too
        self.chance = zeros(problem.actions)
        self.begun = False
        context.on_settings(self.q.set_rates)
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.soft = settings[METHOD] == "softmax"
        self.epsilon = settings.scaled(EPSILON, ONE)
        self.sharpness = divide(MILLION * SHARPNESS_ONE, settings[TEMPERATURE])
        self.halving = settings.scaled(HALVING)
        self.optimism = settings.scaled(GOAL_OPTIMISM if self.problem.goal else OPTIMISM, ONE)
        self.ageing = not settings[FROZEN]

    def td_error(self) -> int:
        """The error to learn from, by `error`. `action` is chosen, in the state of `q.values`."""
        raise NotImplementedError

    def act(self, x: Ints, reward: int) -> None:
        q = self.q
        age, halving = abs(self.age[0]), self.halving
        if self.ageing and age < WEIGHT_MAX:
            self.age[0] = age + 1
        left = (halving * ONE // (halving + age) or 1) if halving else ONE
        sharpness, epsilon = 0, times(left, self.epsilon)
        if self.soft:
            sharpness, epsilon = min(self.sharpness * ONE // left, SHARPEST), 0
        q.evaluate(x)
        self.action = choose(self.chance, q.values, q.outputs, sharpness, epsilon, draw(self.rng))
        self.reward = reward
        self.pending = True

    def learn(self, x: Ints) -> None:
        q = self.q
        self.value = self.optimism + q.update(self.td_error(), x, self.action, q.no_baseline)
        self.begun = True
        self.pending = False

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
