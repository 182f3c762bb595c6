"""What users' rules and tasks have in common."""

from foreflex_fw.core.declarations import Param as TableParam
from foreflex_fw.core.declarations import Signal as TableSignal
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.kernels.fixed_point import limited
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints

if TYPE_CHECKING:
    from collections.abc import Iterator


def Param(default: float, low: float, high: float, help: str = "", unit: str = "") -> Any:
    """A setting. A rule's `rate = Param(...)` is `rule.rate` outside, and `self.rate` inside."""
    return _setting(TableParam, default, low, high, help, unit)


class RateParam(TableParam):
    """Declared by `Rate`."""


def Rate(default: float, low: float, high: float, help: str = "") -> Any:
    """A `Param` from 0 to 100 that an `IntegerCorrelation` gives to `add` or `decay`."""
    if low < 0 or high > 100:
        raise ValueError("a Rate lies from 0 to 100")
    return _setting(RateParam, default, low, high, help, "")


def _setting(kind: Any, default: float, low: float, high: float, help: str, unit: str) -> Any:
    if not -1e6 <= low <= default <= high <= 1e6:
        raise ValueError("a Param needs low <= default <= high, all within a million of zero")
    param = kind("", float(default), (low, high), str(unit), str(help))
    if default and not param.default:
        raise ValueError("a Param's finest step is 1e-6; scale it up")
    return param


def Signal(help: str = "", unit: str = "", scale: int = 65536) -> Any:
    """A logged number. With a rule's `size = Signal(...)`, `self.size` is logged as `rule_size`.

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
        try:
            return self.block[at] / WEIGHT_ONE
        except TypeError:  # a slice; asking first would take a chip a third longer
            return list(self)[at]

    def __setitem__(self, at: int, value: float) -> None:
        if value - value != 0:
            raise ValueError("a weight cannot be %r" % value)
        if self.plastic:
            limit = self.limit
            self.block[at] = round(limited(value, limit) * WEIGHT_ONE)  # type: ignore[arg-type]


class UserCode:
    taken: str  # the names that a Param or a Signal cannot have
    _rng: Ints

    def setup(self) -> None:
        """Called once before a run: make state here."""

    def random(self) -> float:
        """From 0 up to 1, decided by the run's seed."""
        return draw(self._rng) / ONE
