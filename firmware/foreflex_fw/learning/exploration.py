"""Annealed exploration, for the rules that learn the values of actions.

After t decisions, epsilon or the temperature has fallen by halving / (halving + t).
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.exact import MILLION, divide
from foreflex_fw.kernels import ONE, SHARPEST, SHARPNESS_ONE, WEIGHT_MAX
from foreflex_fw.kernels.fixed_point import times
from foreflex_fw.kernels.sampling import choose, draw
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.portable import Ints, inlined, zeros

METHOD = Param(
    "explore.method", "epsilon", ("epsilon", "softmax"), "", "How sarsa, q and dqn explore"
)
EPSILON = Param("explore.epsilon", 0.1, (0, 1), "", "Share of random actions, at first")
TEMPERATURE = Param("explore.temperature", 0.05, (0.005, 4), "", "Softmax temperature, at first")
HALVING = Param(
    "explore.halving", 300, (0, 60_000), "", "Decisions until exploration halves; 0 is never", True
)


class Explorer(RewardRule):
    first_epsilon = EPSILON

    def __init__(self, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        # The decisions made so far are a weight, so that they are saved too.
        self.age = context.weights.claim(name + ".age", 1)
        self.oldest = WEIGHT_MAX  # while it learns, its age goes no higher
        self.chance = zeros(problem.actions)
        context.on_settings(self.set_exploration)

    def set_exploration(self, settings: Settings) -> None:
        self.soft = settings[METHOD] == "softmax"
        self.epsilon = settings.scaled(self.first_epsilon, ONE)
        self.sharpness = divide(MILLION * SHARPNESS_ONE, settings[TEMPERATURE])
        self.halving = settings.scaled(HALVING)
        self.ageing = not settings[FROZEN]

    @inlined
    def pick(self, values: Ints) -> None:
        """Set `action`, given the value of each."""
        age, halving = abs(self.age[0]), self.halving
        if self.ageing:
            self.age[0] = age + 1 if age < self.oldest else self.oldest
        left = (halving * ONE // (halving + age) or 1) if halving else ONE
        sharpness, epsilon = 0, times(left, self.epsilon)
        if self.soft:
            sharpness, epsilon = min(self.sharpness * ONE // left, SHARPEST), 0
        self.action = choose(self.chance, values, self.actions, sharpness, epsilon, draw(self.rng))
