"""The two kinds of rule that a user can write in floats. Subclass one, as a class named `Rule`."""

from foreflex_fw.core.context import Context
from foreflex_fw.own.base import UserCode, Weights
from foreflex_fw.portable import Any


class UserRule(UserCode):
    taken = "setup random w weights step finish abandon features actions observation"
    _context: Context
    _name: str
    _blocks: "list[Any]"
    _kind_of_weights: Any = Weights

    @property
    def w(self) -> Any:
        """The weights: zero, or as `setup` wrote them. Writes are held to a bound.

        While learning is off, those outside `setup` are ignored.
        """
        return self._blocks[0]

    @w.setter
    def w(self, _: Any) -> None:
        raise TypeError("self.w cannot be replaced; set its items, as in self.w[j] = 0.5")

    def weights(self, name: str, count: int) -> Any:
        """In `setup`: one more block of weights like `w`."""
        if not 0 < count <= 2048:
            raise ValueError("a block holds 1 to 2048 weights")
        name = "%s.%s" % (self._name, name)
        if name in dict(self._context.weights.blocks):
            raise ValueError("that block exists; make each once, in setup")
        self._blocks.append(self._kind_of_weights(self._context.weights.claim(name, count), count))
        return self._blocks[-1]


class Correlation(UserRule):
    """A neuron, in the place of `ico`. `w` has a weight for each filtered predictor."""

    traces: "list[float]"  # what each weight should learn from: `u`, unless the task keeps traces

    def step(self, u: "list[float]", u0: float, du0: float) -> float:
        """Each tick: the output, from the predictors, the reflex and its change since the last."""
        raise NotImplementedError("Rule needs a method step(self, u, u0, du0)")


class Reward(UserRule):
    """A chooser of actions, in the place of `sarsa`. It has w[feature * self.actions + action]."""

    features: int
    actions: int
    observation: "list[float]"  # what the active features encode: numbers from 0 to 1
    value = delta = 0.0  # logged as `value` and `td_error`

    def step(self, active: "list[int]", reward: float) -> int:
        """Each decision: an action, from the active features and the reward since the last."""
        raise NotImplementedError("Rule needs a method step(self, active, reward)")

    def finish(self, reward: float) -> None:
        """The episode has ended, with this last reward."""

    def abandon(self) -> None:
        """The episode was cut short."""
