"""Tile coding, and eligibility traces that cost only as much as the entries still alive."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def tile(active: ptr32, x: ptr32, bins: ptr32, offsets: ptr32, dims: int, tilings: int):
    """The tile that x (0 to ONE in each dimension) falls in, in each tiling."""
    for t in range(tilings):
        index = t
        for d in range(dims):
            index = index * (bins[d] + 1) + ((x[d] * bins[d] + offsets[t * dims + d]) >> 14)
        active[t] = index


@micropython.viper
def reinforce(
    w: ptr32,
    e: ptr32,
    alive: ptr32,
    rates: ptr32,
    delta: int,
    active: ptr32,
    baseline: ptr32,
    chosen: int,
) -> int:
    """Learn from `delta`, and mark the `active` features and the `chosen` output for the next.

        w += alpha delta e;  e *= decay;  then at each active f:
        w[f, a] *= 1 - shrink;  e[f, a] = keep * e[f, a] + (a == chosen) - baseline[a]

    Returns the chosen output's sum over the active features. With `chosen` -1 the traces end.
    alive[1:] lists the alive[0] entries of `e` that are not zero. `delta` and alpha * delta
    saturate at 4, and traces at 8; those under 1/512 are dropped.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    n = rates[0]
    outputs = rates[1]
    alpha = rates[2]  # from `exact.packed`
    decay = rates[3]
    keep = rates[4]
    shrink = rates[5]
    if chosen < 0:
        n = decay = 0
    # alpha * delta in Q24, as a high and a low half, so that no product overflows.
    gain = (65536 if delta > 65536 else -65536 if delta < -65536 else delta) * (alpha >> 6)
    shift = (alpha & 63) - 10
    if shift > 0:
        gain >>= shift if shift < 31 else 31
    else:
        most = 67108864 >> (0 - shift)
        gain = (most if gain > most else 0 - most if gain < 0 - most else gain) << (0 - shift)
    gain = 67108864 if gain > 67108864 else -67108864 if gain < -67108864 else gain
    high = gain >> 13
    low = gain & 8191
    count = j = 0
    listed = alive[0]
    while j < listed:
        j += 1
        i = alive[j]
        trace = e[i] << pad >> pad
        weight = (w[i] << pad >> pad) + ((trace * high + ((trace * low + 8192) >> 13)) >> 1)
        if (weight + 67108864) >> 27:  # beyond 4, either way: one test costs less than two
            weight = 67108864 if weight > 0 else -67108864
        w[i] = weight
        trace = (trace * decay + 8192) >> 14
        if (trace + 32) >> 6:
            e[i] = trace
            count += 1
            alive[count] = i
        else:
            e[i] = 0
    value = 0
    for a in range(outputs):
        gradient = (16384 if a == chosen else 0) - baseline[a]
        total = 512
        j = n
        while j:
            j -= 1
            i = active[j] * outputs + a
            weight = w[i] << pad >> pad
            w[i] = weight = weight - ((((weight + 512) >> 10) * shrink + 8) >> 4)
            total += weight
            trace = e[i] << pad >> pad
            if not trace:
                if not gradient:
                    continue
                count += 1
                alive[count] = i
            trace = trace * keep + gradient
            if (trace + 131072) >> 18:
                trace = 131071 if trace > 0 else -131071
            e[i] = trace or 1  # zero means "not listed", so a listed trace may not pass through it
        if a == chosen:
            value = total >> 10
    alive[0] = count
    return 65535 if value > 65535 else -65535 if value < -65535 else value
