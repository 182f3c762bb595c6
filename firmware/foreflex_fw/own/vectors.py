"""Vectors of whole numbers for users' rules, whose arithmetic runs in the kernels.

A number stands for itself over ONE. Nothing here allocates, so it is as quick as a built-in rule,
and gives the same bits everywhere.
"""

from foreflex_fw.exact import MILLION, packed
from foreflex_fw.kernels import ONE, WEIGHT_MAX
from foreflex_fw.kernels.fixed_point import limited, signal_as_weight, weight_as_signal
from foreflex_fw.kernels.fixed_point import times as _times
from foreflex_fw.kernels.linear import add_scaled, dot, shrink
from foreflex_fw.portable import Any, Ints

LARGEST = 2 * ONE - 1


def times(a: int, b: int) -> int:
    """The product of two numbers that are each within 2 * ONE of zero."""
    return _times(a, b)


class StepSize:
    """What a `Rate` is inside the rule: far finer than one part in ONE."""

    def __init__(self, millionths: int) -> None:
        self.packed = packed(millionths, MILLION)


class Vector:
    """Signals. What is written is held to within 2 * ONE of zero."""

    def __init__(self, words: Ints, count: int) -> None:
        self.words = memoryview(words)[:count]
        self.count = count

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, at: int) -> int:
        return self.words[at]

    def __setitem__(self, at: int, value: int) -> None:
        self.words[at] = limited(value, LARGEST)


class WeightVector:
    """Weights. They are saved, loaded and frozen with the robot's, and held to a bound."""

    def __init__(self, block: Ints, count: int) -> None:
        self.words = memoryview(block)[:count]
        self.count = count
        self.limit = WEIGHT_MAX
        self.plastic = True  # for `setup`, whose writes are the start and no learning

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, at: int) -> int:
        return weight_as_signal(self.words[at])

    def __setitem__(self, at: int, value: int) -> None:
        most = weight_as_signal(abs(self.limit))
        if self.plastic:
            self.words[at] = signal_as_weight(limited(value, most))

    def dot(self, x: Vector) -> int:
        """The sum of w[j] * x[j], held to within 3 * ONE of zero."""
        if x.count != self.count:  # a kernel checks no bounds
            raise ValueError("the vectors differ in length")
        return dot(self.words, x.words, 0, x.count)

    def add(self, rate: StepSize, error: Any, x: Vector) -> None:
        """w[j] += rate * error * x[j]"""
        if x.count != self.count or type(error) is not int:
            raise ValueError("add takes a Rate, a whole number and a vector of this length")
        if error and self.plastic:
            add_scaled(self.words, x.words, x.count, rate.packed, error, self.limit)

    def decay(self, rate: StepSize) -> None:
        """w[j] -= rate * w[j]"""
        if self.plastic:
            shrink(self.words, self.count, rate.packed)
