"""Set-up arithmetic in big integers, because the chip's floats would give other bits.

Nothing here runs inside a tick.
"""

MILLION = 1_000_000
_UNIT_BITS = 40
UNIT = 1 << _UNIT_BITS  # the fixed point of `exp`, `sin` and PI
PI = 3454217652358


def divide(numerator: int, denominator: int) -> int:
    """The quotient, rounded to the nearest."""
    return (2 * numerator + denominator) // (2 * denominator)


def millionths(value: float) -> int:
    """A declared number, to five significant digits, which single precision holds exactly."""
    scale = MILLION
    while scale > 1 and abs(value) * scale >= 100_000:
        scale //= 10
    return round(value * scale) * (MILLION // scale)


def packed(numerator: int, denominator: int) -> int:
    """A learning rate for `add_scaled`: a 14-bit mantissa, then six bits of right shift."""
    shift, least = 0, denominator << 13
    for step in 32, 16, 8, 4, 2, 1:
        if numerator << shift + step - 1 < least:
            shift += step
    return divide(numerator << shift, denominator) << 6 | shift


def exp(x: int) -> int:
    """e to the x, by its series, for x from -12 to 0."""
    total = term = UNIT
    x = -x
    for n in range(1, 60):
        term = (term * x >> _UNIT_BITS) // n
        if not term:
            break
        total += term
    return UNIT * UNIT // total


def share_followed(lag_us: int, rate_hz: int, scale: int) -> int:
    """How much of its way a first-order lag goes in one tick, times `scale`."""
    return divide((UNIT - exp(-UNIT * MILLION // (lag_us * rate_hz))) * scale, UNIT)


def sin(x: int) -> int:
    """The sine, by its series, for x from 0 to pi."""
    total = term = x
    factor = -x * x
    for n in range(2, 24, 2):
        term = (term * factor >> 2 * _UNIT_BITS) // (n * (n + 1))
        if not term:
            break
        total += term
    return total


def isqrt(square: int) -> int:
    root = 1 << 2 * len("%x" % square)  # at most four times too large
    while root * root > square:
        root = (root + square // root) // 2
    return root


def resonator(cycles: int, steps: int, quality_millionths: int) -> tuple[int, int]:
    """`resonate`'s k and d for poles at -a +- ib, where a = pi f / Q, b^2 = (2 pi f)^2 - a^2.

    The frequency f is `cycles` in `steps`, and at most a quarter of a cycle a step.
    """
    omega = min(2 * PI * cycles // steps, PI // 2)
    a = omega * MILLION // (2 * quality_millionths)
    r = exp(-a)
    half_sine = sin(isqrt(omega * omega - a * a) // 2)
    k = isqrt((UNIT - r) ** 2 + 4 * r * half_sine * half_sine // UNIT)
    return divide(k << 15, UNIT), divide((UNIT * UNIT - r * r) << 15, UNIT * UNIT)
