"""What a user's rule file imports. Everything here is plain floats."""

from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.kernels.chance import draw
from foreflex_fw.kit import Kit
from foreflex_fw.link.table import Param as TableParam
from foreflex_fw.link.table import Signal as TableSignal
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints

if TYPE_CHECKING:
    from collections.abc import Iterator


def Param(default: float, low: float, high: float, help: str = "", unit: str = "") -> Any:
    """A setting. Declared as `rate = Param(...)`, it is `rule.rate` outside, `self.rate` inside."""
    if not -1e6 <= low <= default <= high <= 1e6:
        raise ValueError("a Param needs low <= default <= high, all within a million of zero")
    param = TableParam("", float(default), (low, high), str(unit), str(help))
    if default and not param.default:
        raise ValueError("a Param's finest step is 1e-6; scale it up")
    return param


def Signal(help: str = "", unit: str = "", scale: int = 65536) -> Any:
    """A logged number. Declared as `size = Signal(...)`, `self.size` is logged as `rule_size`.

    It is kept in steps of 1 / `scale`, and must stay within 2**30 steps of zero.
    """
    if type(scale) is not int or not 1 <= scale < 1 << 30:
        raise ValueError("a Signal's scale is a whole number from 1 up")
    return TableSignal("", scale, str(unit), str(help))


class Weights:
    """A list of floats that lives in the robot's weights, so it is saved, loaded and frozen."""

    def __init__(self, block: Ints, count: int) -> None:
        self.block = memoryview(block)[:count]
        self.limit = WEIGHT_MAX / WEIGHT_ONE
        self.plastic = True  # for `setup`, whose writes are the start and no learning

    def __len__(self) -> int:
        return len(self.block)

    def __iter__(self) -> "Iterator[float]":
        return (word / WEIGHT_ONE for word in self.block)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return list(self)[at]
        return self.block[at] / WEIGHT_ONE

    def __setitem__(self, at: int, value: float) -> None:
        if value - value != 0:
            raise ValueError("a weight cannot be %r" % value)
        if self.plastic:
            self.block[at] = round(max(-self.limit, min(value, self.limit)) * WEIGHT_ONE)


class Base:
    """Subclass `Correlation` or `Reward`, as a class named `Rule`."""

    _kit: Kit
    _name: str
    _dice: Ints
    _blocks: "list[Weights]"

    def setup(self) -> None:
        """Called once before a run: make state here."""

    @property
    def w(self) -> Weights:
        """The weights: zero, or as `setup` wrote them. Writes are held to a bound.

        While learning is off, those outside `setup` are ignored.
        """
        return self._blocks[0]

    @w.setter
    def w(self, _: Any) -> None:
        raise TypeError("self.w cannot be replaced; set its items, as in self.w[j] = 0.5")

    def weights(self, name: str, count: int) -> Weights:
        """In `setup`: one more block of weights like `w`."""
        if not 0 < count <= 2048:
            raise ValueError("a block holds 1 to 2048 weights")
        name = "%s.%s" % (self._name, name)
        if name in dict(self._kit.weights.blocks):
            raise ValueError("that block exists; make each once, in setup")
        self._blocks.append(Weights(self._kit.weights.claim(name, count), count))
        return self._blocks[-1]

    def random(self) -> float:
        """From 0 up to 1, decided by the run's seed."""
        return draw(self._dice) / ONE


class Correlation(Base):
    """A neuron, in the place of `ico`. `w` has a weight for each filtered predictor."""

    def step(self, u: "list[float]", u0: float, du0: float) -> float:
        """Each tick: the output, from the predictors, the reflex and its change since the last."""
        raise NotImplementedError("Rule needs a method step(self, u, u0, du0)")


class Reward(Base):
    """A chooser of actions, in the place of `sarsa`. It has w[feature * self.actions + action]."""

    features: int
    actions: int
    value = delta = 0.0  # logged as `value` and `td_error`

    def step(self, active: "list[int]", reward: float) -> int:
        """Each decision: an action, from the active features and the reward since the last."""
        raise NotImplementedError("Rule needs a method step(self, active, reward)")

    def finish(self, reward: float) -> None:
        """The episode has ended, with this last reward."""

    def abandon(self) -> None:
        """The episode was cut short."""
