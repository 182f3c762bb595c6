"""Learning in which order sensors stand, from the order in which things pass them."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def take_sides(s: ptr32, y: ptr32, x: ptr32, n: int, follow: int, rate: int, felt: int) -> int:
    """Let y follow x, by steps dy whose sum is dY. With Y the sum of y, and for each sensor:

        c = rate (y dY - Y dy) + felt y^2;  s += 3/8 c + |c| (5/8 o - s)

    c is the evidence that it is left of the others that see something, and o is the mean of their
    s. Without o, a sensor with a neighbour on each hand would stay at zero, whichever its side.
    Returns the sum of s x. There are up to 8 sensors, whose x run from 0 to ONE. `follow` is up to
    0.6, `rate` and `felt` are within ONE of zero, and c is held there, so s stays there too.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    total = change = sided = 0
    for i in range(n):
        total += y[i]
        sided += (((s[i] << pad >> pad) >> 10) * y[i]) >> 4
        change += ((x[i] - y[i]) * follow) >> 14
    lean = 0
    for i in range(n):
        level = y[i]
        step = ((x[i] - level) * follow) >> 14
        y[i] = level + step
        side = s[i] << pad >> pad
        if rate or felt:
            c = ((level * change + 8192) >> 14) - ((total * step + 8192) >> 14)
            c = 16384 if c > 16384 else -16384 if c < -16384 else c
            c = (c * rate + ((level * level) >> 14) * felt + 8192) >> 14
            c = 16384 if c > 16384 else -16384 if c < -16384 else c
            others = total - level
            mean = (sided - (((side >> 10) * level) >> 4)) // (others if others > 320 else 320)
            pull = 10 * mean - ((side + 512) >> 10)
            side += 384 * c + (((c if c > 0 else 0 - c) * pull) >> 4)
            s[i] = side
        lean += ((side >> 10) * x[i]) >> 14
    return lean
