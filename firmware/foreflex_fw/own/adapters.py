"""A user's rule, made to look like a built-in one, so that it takes the same wirings."""

from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.linear import resonate
from foreflex_fw.kit import FROZEN, Kit
from foreflex_fw.link.table import Param, Settings
from foreflex_fw.own import Weights
from foreflex_fw.own.guard import STEP_MS
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints
from foreflex_fw.rules.correlation import CorrelationRule
from foreflex_fw.rules.reward import RewardRule

if TYPE_CHECKING:
    from foreflex_fw.own.loading import OwnRule

TURNS = Param(
    "own.most_turns", 2000, (100, 100_000), "", "Loop turns and calls in one step of a rule", True
)
WILDEST = 1000  # an output beyond this has not saturated, it has diverged


class Instance:
    """The user's object in one run, with its settings and signals."""

    def __init__(self, own: "OwnRule", kit: Kit, name: str, w: Weights, **facts: int) -> None:
        kit.allocates = True
        self.own = own
        self.guard = own.guard
        self.rule = rule = self.guard.set_up(own.rule)
        self.blocks = rule._blocks = [w]
        rule._kit, rule._name, rule._dice = kit, name, kit.dice("own")
        for attribute, value in list(facts.items()) + [(name, 0) for name, _ in own.signals]:
            setattr(rule, attribute, value)
        self.shown = kit.signals.claim(*[signal for _, signal in own.signals])
        kit.follow(self.tune)
        kit.when_built(self.guard.set_up, rule.setup)

    def tune(self, settings: Settings) -> None:
        self.most_turns = settings.scaled(TURNS)
        self.frozen = settings[FROZEN]
        for attribute, param in self.own.params:
            setattr(self.rule, attribute, settings[param] / MILLION)

    def call(self, plastic: bool, method: Any, *arguments: Any) -> Any:
        for block in self.blocks:
            block.plastic = plastic and not self.frozen
        result = self.guard.call(self.most_turns, STEP_MS, method, *arguments)
        for at, (attribute, signal) in enumerate(self.own.signals):
            self.shown[at] = self.scaled(attribute, signal.scale)
        return result

    def scaled(self, attribute: str, scale: int) -> int:
        value = getattr(self.rule, attribute)
        most = (1 << 30) // scale - 1
        if not (isinstance(value, (int, float)) and -most <= value <= most):
            cause = "self.%s is %s; it must be a number within %d of zero"
            raise self.guard.fault(cause % (attribute, repr(value)[:40], most), 0)
        return round(value * scale)

    def nonsense(self, result: Any, wanted: str) -> Exception:
        cause = "step returned %s; it must return %s" % (repr(result)[:40], wanted)
        return self.guard.fault(cause, self.guard.left_at)


class OwnCorrelation(CorrelationRule):
    def __init__(self, own: "OwnRule", kit: Kit, name: str, predictors: int) -> None:
        super().__init__(kit, name, predictors)
        self.floats = Weights(self.w, self.n)
        self.floats.limit = self.limit / WEIGHT_ONE
        self.instance = Instance(own, kit, name, self.floats)

    def step(self, plastic: bool) -> int:
        u, n, instance = self.u, self.n, self.instance
        resonate(u, self.x, self.source, self.k, self.d, self.y, self.dy, n + 1)
        du0, self.u0 = u[n] - self.u0, u[n]
        self.floats.limit = self.limit / WEIGHT_ONE
        predictors = [u[j] / ONE for j in range(n)]
        v = instance.call(plastic, instance.rule.step, predictors, u[n] / ONE, du0 / ONE)
        if type(v) not in (int, float) or not -WILDEST <= v <= WILDEST:
            raise instance.nonsense(v, "a number within %d of zero" % WILDEST)
        return int(round(max(-4, min(v, 4)) * ONE))  # noqa: RUF046 (for the type checker)


class OwnReward(RewardRule):
    def __init__(
        self, own: "OwnRule", kit: Kit, name: str, features: int, n: int, actions: int
    ) -> None:
        super().__init__(kit, name, features, n, actions)
        w = Weights(kit.weights.claim(name, features * actions), features * actions)
        self.instance = Instance(own, kit, name, w, features=features, actions=actions)

    def step(self, active: Ints, reward: int) -> int:
        action = self._call(self.instance.rule.step, list(active), reward / ONE)
        if type(action) is not int or not 0 <= action < self.actions:
            raise self.instance.nonsense(action, "a whole number from 0 to %d" % (self.actions - 1))
        return action

    def finish(self, reward: int) -> None:
        self._call(self.instance.rule.finish, reward / ONE)

    def abandon(self) -> None:
        self._call(self.instance.rule.abandon)

    def _call(self, method: Any, *arguments: Any) -> Any:
        instance = self.instance
        result = instance.call(True, method, *arguments)
        self.value = instance.scaled("value", ONE)
        self.delta = instance.scaled("delta", ONE)
        return result
