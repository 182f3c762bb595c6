"""Filters, weighted sums and weight updates."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def resonate(u: ptr32, x: ptr32, source: ptr32, k: ptr32, d: ptr32, y: ptr32, v: ptr32, n: int):
    """Step n two-pole resonators of unit gain: u[j] filters x[source[j]], for |x| <= ONE.

    State-variable form: `k` and `d` are Q15, and the states `y` and `v` are Q29.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    for j in range(n):
        position = y[j] << pad >> pad
        velocity = v[j] << pad >> pad
        velocity -= d[j] * ((velocity + 16384) >> 15)
        velocity += k[j] * ((x[source[j]] << pad >> pad) - ((position + 16384) >> 15))
        position += k[j] * ((velocity + 16384) >> 15)
        v[j] = velocity
        y[j] = position
        u[j] = (position + 16384) >> 15


@micropython.viper
def dot(w: ptr32, u: ptr32, start: int, end: int) -> int:
    """The sum of w[j] * u[j] over a span, for |u| < 2, held to within 3 of zero."""
    pad = 32 if int(1) << 31 > 0 else 0
    total = 0
    for j in range(start, end):
        total += ((((w[j] << pad >> pad) + 512) >> 10) * (u[j] << pad >> pad) + 8192) >> 14
    if total > 49152:
        return 49152
    if total < -49152:
        return -49152
    return total


@micropython.viper
def gather(out: ptr32, outputs: int, w: ptr32, active: ptr32, n: int) -> int:
    """Add up the active rows of `w` into `out`, each held to under 4. Returns out[0]."""
    pad = 32 if int(1) << 31 > 0 else 0
    total = 0
    a = outputs
    while a > 0:
        a -= 1
        total = 512
        for j in range(n):
            total += w[active[j] * outputs + a] << pad >> pad
        total >>= 10
        if total > 65535:
            total = 65535
        elif total < -65535:
            total = -65535
        out[a] = total
    return total


@micropython.viper
def add_scaled(w: ptr32, x: ptr32, n: int, rate: int, error: int, limit: int):
    """w[i] += rate * error * x[i] for i below n, held to within `limit` of zero.

    `rate` comes from `exact.packed`. |x| is under 8; `error` and rate * error saturate at 4.
    A negative `limit` is a soft bound: each step d becomes d - (|d| + f) w / |limit|, where f is a
    256th of rate * |error|. So every lesson wears on old ones, and no weight settles at the bound.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    gain = error if error > 0 else 0 - error
    gain = (gain if gain < 65536 else 65536) * (rate >> 6)
    shift = (rate & 63) + 4
    while gain > 8191:
        gain = (gain + 1) >> 1
        shift -= 1
    if shift < 1:
        gain = 8191
        shift = 1
    if gain == 0 or shift > 30:
        return
    if error < 0:
        gain = 0 - gain
    half = 1 << (shift - 1)
    soft = wear = 0
    if limit < 0:
        limit = 0 - limit
        soft = limit >> 10
        wear = ((gain if gain > 0 else 0 - gain) << 6) >> shift
    for i in range(n):
        weight = w[i] << pad >> pad
        step = ((x[i] << pad >> pad) * gain + half) >> shift
        if soft:
            size = wear + (step if step > 0 else 0 - step)
            share = weight // soft
            share = 1024 if share > 1024 else -1024 if share < -1024 else share
            weight -= ((((size if size < limit else limit) + 32) >> 6) * share + 8) >> 4
        weight += step
        if weight > limit:
            weight = limit
        elif weight < 0 - limit:
            weight = 0 - limit
        w[i] = weight


@micropython.viper
def shrink(w: ptr32, n: int, rate: int):
    """w[i] -= rate * w[i] for i below n. `rate` comes from `exact.packed`, and counts up to 1."""
    pad = 32 if int(1) << 31 > 0 else 0
    shift = (rate & 63) - 10
    if shift > 30:
        return
    for i in range(n):
        weight = w[i] << pad >> pad
        if shift > 3:
            w[i] = weight - ((((weight + 512) >> 10) * (rate >> 6) + (1 << (shift - 1))) >> shift)
        else:
            w[i] = 0
