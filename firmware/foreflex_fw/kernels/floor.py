"""From the floor sensors' raw readings to where the line is."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def gauge(smooth: ptr32, low: ptr32, high: ptr32, raw: ptr32, n: int, first: int):
    """Follow each reading, held to 16 bits, and keep its least and most. Noise is halved first."""
    pad = 32 if int(1) << 31 > 0 else 0
    for i in range(n):
        value = raw[i] << pad >> pad
        value = 0 if value < 0 else 65535 if value > 65535 else value
        if first:
            smooth[i] = value
            low[i] = value
            high[i] = value
        value = (smooth[i] + value) >> 1
        smooth[i] = value
        if value < low[i]:
            low[i] = value
        if value > high[i]:
            high[i] = value


@micropython.viper
def scan(x: ptr32, raw: ptr32, zero: ptr32, span: ptr32, n: int):
    """x = (raw - zero) / span, from 0 to ONE. A sensor with no span gives 0."""
    pad = 32 if int(1) << 31 > 0 else 0
    for i in range(n):
        value = raw[i] << pad >> pad
        value = 0 if value < 0 else 65535 if value > 65535 else value
        value -= zero[i] << pad >> pad
        width = span[i] << pad >> pad
        if width < 0:
            width = 0 - width
            value = 0 - value
        x[i] = (
            0 if value <= 0 or width == 0 else 16384 if value >= width else (value << 14) // width
        )


@micropython.viper
def locate(shown: ptr32, state: ptr32, x: ptr32, row: ptr32, how: ptr32, step_um: int):
    """Find the line under one row of sensors, which runs from left to right.

    `row` has each one's place in `x`, and how far left it is (Q14). `how` has their number, the
    middle one's place in `x` or -1, the slope's scale and filter (Q8), and the middle one's level
    from which a broad mark counts as a bar's edge.
    `shown` has the offset, the reflex, and a count of cross-bars. `state` has the offset's slope,
    the way driven without a clear sight, the side on which the line was last, the ticks for which a
    bar has spoiled `x`, the outer sensors that saw it, the way driven with the line in the middle,
    and the row's usual sum.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    total = moment = 0
    for j in range(how[0]):
        total += x[row[2 * j]]
        moment += (x[row[2 * j]] * (row[2 * j + 1] << pad >> pad)) >> 6
    before = offset = shown[0] << pad >> pad
    slope = state[0] << pad >> pad
    blind_um = state[1] + step_um if state[1] < 100000000 else state[1]
    side = state[2] << pad >> pad
    port = starboard = centre = reflex = spoiled = 0
    if how[1] << pad >> pad >= 0:  # a row of two can spare none for a reflex, nor tell a bar
        port = x[row[0]]
        starboard = x[row[2 * how[0] - 2]]
        centre = x[how[1]]
        broad = 1 if port > 4915 or starboard > 4915 or 3 * total > 4 * state[6] + 12288 else 0
        if (port > 8192 and starboard > 8192) or (broad and centre > how[4] and blind_um < 45000):
            spoiled = (state[3] & 255) + 1
    if spoiled:
        if spoiled == 1 and not side:
            offset -= slope >> 1  # the bar's edge has already pulled at it
        ends = state[4] | (1 if port > 8192 else 0) | (2 if starboard > 8192 else 0)
        if ends == 3:
            shown[2] = (shown[2] + (0 if state[4] == 3 else 1)) & 65535
            side = 1 if offset > 9830 else -1 if offset < -9830 else 0
        elif ends:
            side = 3 - 2 * ends  # this may be a sharp corner
        state[4] = ends
        if before == 16384 or before == -16384:
            reflex = before
        before = offset
    elif total > 4096:
        offset = (moment // (total >> 2)) << 4
        if offset > 9830 or offset < -9830:
            side = 1 if offset > 0 else -1
            state[5] = 0
        elif state[5] < 25000:  # so that a bar which it meets from outside cannot hide the side
            state[5] = state[5] + step_um
        else:
            side = 0
        if port > starboard + centre:
            reflex = port - starboard - centre
        elif starboard > port + centre:
            reflex = port + centre - starboard
        blind_um = 0
        if centre > 9830 or state[4] == 3:
            state[4] = 0
        if centre > 9830:
            state[6] = state[6] + ((total - state[6]) >> 5) if state[6] else total
    elif side:
        offset = reflex = side << 14
        if state[4] == 1 or state[4] == 2:  # a sharp corner, and no gap to be crossed
            blind_um = 100000000
    offset = 16384 if offset > 16384 else -16384 if offset < -16384 else offset
    change = (((offset - before) * how[2]) >> 8) // (state[3] + 1)
    slope += ((change - slope) * how[3] + 128) >> 8
    state[0] = 32767 if slope > 32767 else -32767 if slope < -32767 else slope
    state[1] = blind_um
    state[2] = side
    state[3] = spoiled
    shown[0] = offset
    shown[1] = reflex


@micropython.viper
def lead(u: ptr32, e: ptr32, traces: ptr32, x: ptr32, n: int, how: ptr32):
    """Each of n predictors gives u two entries: itself and its slope. The reflex comes last.

    `e` is each entry's trace, times 0.15 / (0.3 + the sum of their squares). `how` has the slope's
    scale (Q8), and the shares that the slope, the traces and the reflex follow in a step (Q14).
    """
    pad = 32 if int(1) << 31 > 0 else 0
    for i in range(n):
        value = x[i] << pad >> pad
        change = ((value - (u[2 * i] << pad >> pad)) * how[0]) >> 8
        change = 32767 if change > 32767 else -32767 if change < -32767 else change
        slope = u[2 * i + 1] << pad >> pad
        u[2 * i + 1] = slope + (((change - slope) * how[1] + 8192) >> 14)
        u[2 * i] = value
    reflex = u[2 * n] << pad >> pad
    u[2 * n] = reflex + ((((x[n] << pad >> pad) - reflex) * how[3] + 8192) >> 14)
    power = 4915
    for j in range(2 * n + 1):
        trace = traces[j] << pad >> pad
        trace += (((u[j] << pad >> pad) - trace) * how[2] + 8192) >> 14
        traces[j] = trace
        power += (trace * trace) >> 14
    scale = 40265318 // power
    for j in range(2 * n + 1):
        e[j] = ((traces[j] << pad >> pad) * scale + 8192) >> 14
