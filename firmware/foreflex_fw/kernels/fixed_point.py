"""Arithmetic on single signals, so that rules and tasks need not know their format.

These are too small to be worth a call on a chip, where the linker writes each one out in place.
Every intermediate value stays under 2**30 for the ranges given.
"""

from foreflex_fw.portable import inlined


@inlined
def times(signal: int, factor: int) -> int:
    """A signal times a number in any unit, rounded down. The result has that unit."""
    return signal * factor >> 14


@inlined
def times_large(signal: int, factor: int) -> int:
    """As `times`, for a signal and a factor up to 2. The signal's last bit is lost."""
    return (signal >> 1) * factor >> 13


@inlined
def times_rounded(signal: int, factor: int) -> int:
    return signal * factor + 8192 >> 14


@inlined
def discounted(value: int, gamma: int) -> int:
    """gamma * value, for values up to 8. It subtracts what is lost, so gamma = 1 is exact."""
    return value - ((16384 - gamma) * (value >> 1) + 4096 >> 13)


@inlined
def limited(value: int, limit: int) -> int:
    """`value`, held to within `limit` of zero."""
    return limit if value > limit else -limit if value < -limit else value


@inlined
def weight_as_signal(weight: int) -> int:
    return weight >> 10


@inlined
def signal_as_weight(signal: int) -> int:
    return signal << 10


@inlined
def signal_as_rate(signal: int) -> int:
    """From 0 to 1, in the form of `exact.packed`."""
    return signal << 6 | 14


@inlined
def times_rise(signal: int, rise: int, k: int) -> int:
    """A signal times a filter's rise in one step over its frequency `k`, which counts up to 1."""
    return signal * min((rise << 13) // k, 4096) + 2048 >> 12
