"""A network of rectified linear units, and the packed transitions that it learns from.

`sizes` counts the units of each layer, from the inputs to the outputs, and ends in a zero. `h`
holds their activations, each layer followed by a constant ONE. `w` holds a row for each unit: a
weight for each unit of the layer before, and then its bias.
"""

from foreflex_fw.portable import micropython, ptr32

INPUT_GAIN = 4  # an observation x enters as INPUT_GAIN * (x - 1/2)


@micropython.viper
def forward(h: ptr32, w: ptr32, sizes: ptr32, x: ptr32) -> int:
    """Fill `h` for the observation x. Returns the largest output. Activations saturate at 4."""
    pad = 32 if int(1) << 31 > 0 else 0
    end = sizes[0]
    for i in range(end):
        h[i] = (x[i] << 2) - 32768
    start = k = best = 0
    layer = 1
    while sizes[layer]:
        h[end] = 16384
        end += 1
        j = end
        last = end + sizes[layer]
        layer += 1
        best = floor = 0 if sizes[layer] else -65535
        while j < last:
            total = 8
            i = start
            while i < end:
                before = h[i]
                if before:
                    total += (((w[k] << pad >> pad) + 1024) >> 11) * (before << pad >> pad) >> 9
                i += 1
                k += 1
            total >>= 4
            if total > 65535:
                total = 65535
            elif total < floor:
                total = floor
            if total > best:
                best = total
            h[j] = total
            j += 1
        start = end
        end = last
    return best


@micropython.viper
def descend(w: ptr32, h: ptr32, g: ptr32, sizes: ptr32, output: int, error: int, rate: int):
    """Backpropagate: w += rate * error * (the gradient of one output) / |h|^2.

    `h` is from `forward`, and its norm leaves the outputs out. |error| <= ONE and rate <= ONE / 2.
    `g` is room for each unit's step, which is Q18 and saturates at 1/4.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    layer = first = k = 0
    while sizes[layer + 1]:
        first += sizes[layer] + 1
        k += (sizes[layer] + 1) * sizes[layer + 1]
        layer += 1
    norm = 0
    for i in range(first):
        before = (h[i] << pad >> pad) >> 2
        norm += before * before >> 14
        g[i] = 0
    for i in range(sizes[layer]):
        g[first + i] = 0
    g[first + output] = (rate * error + (norm >> 1)) // norm
    while layer:
        j = first + sizes[layer]
        layer -= 1
        start = first - sizes[layer] - 1
        while j > first:
            j -= 1
            step = g[j] << pad >> pad
            if not step:
                k -= first - start
                continue
            if step > 65535:
                step = 65535
            elif step < -65535:
                step = -65535
            i = first
            while i > start:
                i -= 1
                k -= 1
                before = h[i]
                if before:  # a silent unit passes no gradient back
                    weight = w[k] << pad >> pad
                    if layer:
                        g[i] = (g[i] << pad >> pad) + (((weight + 1024 >> 11) * step + 4096) >> 13)
                    weight += (((before << pad >> pad) >> 1) * step + 64) >> 7
                    if (weight + 67108864) >> 27:  # beyond 4, either way
                        weight = 67108864 if weight > 0 else -67108864
                    w[k] = weight
        first = start


@micropython.viper
def duplicate(into: ptr32, words: ptr32, n: int):
    for i in range(n):
        into[i] = words[i]


@micropython.viper
def remember(record: ptr32, at: int, n: int, s: ptr32, a: int, r: int, after: ptr32, ends: int):
    """Pack a transition into the n + 1 words of record number `at`. Rewards saturate at 4."""
    at *= n + 1
    for i in range(n):
        record[at + i] = s[i] << 15 | after[i]
    r = 65536 if r > 65536 else -65536 if r < -65536 else r
    record[at + n] = (r + 65536) << 9 | a << 1 | ends


@micropython.viper
def recall(record: ptr32, at: int, n: int, s: ptr32, after: ptr32, outcome: ptr32):
    """Unpack what `remember` packed. `outcome` takes a, r and ends."""
    at *= n + 1
    for i in range(n):
        s[i] = record[at + i] >> 15
        after[i] = record[at + i] & 32767
    word = record[at + n]
    outcome[0] = word >> 1 & 255
    outcome[1] = (word >> 9) - 65536
    outcome[2] = word & 1
