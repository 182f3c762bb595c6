"""Random numbers, and choosing among actions."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def draw(state: ptr32) -> int:
    """A uniform number from 0 to ONE - 1: xoroshiro32++, whose 16-bit words never overflow."""
    a = state[0]
    b = state[1]
    total = (a + b) & 65535
    result = ((((total << 9) | (total >> 7)) & 65535) + a) & 65535
    b ^= a
    state[0] = (((a << 13) | (a >> 3)) ^ b ^ (b << 5)) & 65535
    state[1] = ((b << 10) | (b >> 6)) & 65535
    return result >> 2


@micropython.viper
def choose(chance: ptr32, h: ptr32, n: int, sharpness: int, epsilon: int, rng: int) -> int:
    """The action that `rng` (from `draw`) picks by `chance`, with a share `epsilon` spread evenly.

    chance[a] is made proportional to exp(sharpness * h[a]), for |h| < 4. `sharpness` is Q6, to
    200; with 0 the best actions share it all. `chance` may be `h` itself.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    top = -65536
    for a in range(n):
        if h[a] << pad >> pad > top:
            top = h[a] << pad >> pad
    total = 0
    for a in range(n):
        gap = top - (h[a] << pad >> pad)
        gap = (gap * sharpness) >> 6 if sharpness else 163840 if gap else 0
        share = 0
        if gap < 163840:
            halvings = (gap * 11819) >> 13  # times log2(e)
            f = halvings & 16383
            # A cubic for 2**-f.
            share = 16384 - ((f * (11328 - ((f * (3785 - ((f * 649) >> 14))) >> 14))) >> 14)
            share >>= halvings >> 14
        chance[a] = share
        total += share
    for a in range(n):
        chance[a] = (chance[a] << 14) // total
    if rng < epsilon:
        return rng * n // epsilon
    rng = ((rng - epsilon) << 14) // (16384 - epsilon)
    chosen = 0  # the likeliest, should rounding have left the chances a little short of ONE
    for a in range(n):
        rng -= chance[a]
        if rng < 0:
            chosen = a
            break
        if chance[a] > chance[chosen]:
            chosen = a
    return chosen
