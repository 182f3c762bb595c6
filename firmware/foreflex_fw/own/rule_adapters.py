"""A user's rule, made to look like a built-in one, so that the same loops take it."""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Settings
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.learning.reward import Problem, RewardRule
from foreflex_fw.own.base import Weights
from foreflex_fw.own.instance import Instance
from foreflex_fw.own.loading import UserFile
from foreflex_fw.portable import Any, Ints

WILDEST = 1000  # an output beyond this has not saturated, it has diverged


class RuleInstance(Instance):
    def __init__(self, file: UserFile, context: Context, name: str, w: Any, **facts: Any) -> None:
        self.blocks = [w]
        super().__init__(
            file, context, facts | {"_context": context, "_name": name, "_blocks": self.blocks}
        )

    def configure(self, settings: Settings) -> None:
        Instance.configure(self, settings)
        self.frozen = settings[FROZEN]

    def learn(self, plastic: bool, method: Any, *arguments: Any) -> Any:
        for block in self.blocks:
            block.plastic = plastic and not self.frozen
        result = self.call(method, *arguments)
        self.show()
        return result


class OwnCorrelation(CorrelationRule):
    def __init__(
        self, file: UserFile, context: Context, name: str, predictors: int, *bank: Any
    ) -> None:
        super().__init__(context, name, predictors, *bank)
        self.floats = Weights(self.w, self.n)
        self.floats.limit = abs(self.limit) / WEIGHT_ONE
        self.instance = RuleInstance(file, context, name, self.floats)

    def step(self, plastic: bool) -> int:
        u, n, instance = self.u, self.n, self.instance
        self.filter()
        du0, self.u0 = u[n] - self.u0, u[n]
        self.floats.limit = abs(self.limit) / WEIGHT_ONE
        predictors = [u[j] / ONE for j in range(n)]
        instance.user.traces = predictors if self.e is u else [self.e[j] / ONE for j in range(n)]
        v = instance.learn(plastic, instance.user.step, predictors, u[n] / ONE, du0 / ONE)
        if type(v) not in (int, float) or not -WILDEST <= v <= WILDEST:
            raise instance.nonsense("step", v, "a number within %d of zero" % WILDEST)
        return int(round(max(-4, min(v, 4)) * ONE))  # noqa: RUF046 (for the type checker)


class OwnReward(RewardRule):
    def __init__(self, file: UserFile, context: Context, name: str, problem: Problem) -> None:
        super().__init__(context, name, problem)
        count = problem.features * problem.actions
        w = Weights(context.weights.claim(name, count), count)
        self.instance = RuleInstance(
            file,
            context,
            name,
            w,
            features=problem.features,
            actions=problem.actions,
            observation=[0.0] * len(problem.observation),
        )

    def act(self, x: Ints, reward: int) -> None:
        user = self.instance.user
        user.observation = [number / ONE for number in self.problem.observation]
        action = self._call(user.step, list(x), reward / ONE)
        if type(action) is not int or not 0 <= action < self.actions:
            wanted = "a whole number from 0 to %d" % (self.actions - 1)
            raise self.instance.nonsense("step", action, wanted)
        self.action = action

    def finish(self, reward: int) -> None:
        self._call(self.instance.user.finish, reward / ONE)

    def abandon(self) -> None:
        self._call(self.instance.user.abandon)

    def _call(self, method: Any, *arguments: Any) -> Any:
        instance = self.instance
        result = instance.learn(True, method, *arguments)
        self.value = instance.scaled("value", ONE)
        self.delta = instance.scaled("delta", ONE)
        return result
