"""Tables over the places of a lap: n cells in a ring, 4 cm apart, joined by straight lines."""

from foreflex_fw.portable import micropython, ptr32

CELL_UM = 40_000


@micropython.viper
def read_at(table: ptr32, n: int, place_um: int) -> int:
    """The weights round a place, as a signal."""
    pad = 32 if int(1) << 31 > 0 else 0
    cell = place_um // 40000
    share = (place_um - cell * 40000) // 157
    here = (table[cell % n] << pad >> pad) >> 10
    after = (table[(cell + 1) % n] << pad >> pad) >> 10
    return here + (((after - here) * share) >> 8)


@micropython.viper
def add_at(table: ptr32, n: int, place_um: int, amount: int):
    """Share out a signal, held to within 1, between the two weights round a place."""
    pad = 32 if int(1) << 31 > 0 else 0
    amount = 16384 if amount > 16384 else -16384 if amount < -16384 else amount
    cell = place_um // 40000
    share = 256 - (place_um - cell * 40000) // 157
    for step in range(2):
        at = (cell + step) % n
        weight = (table[at] << pad >> pad) + 4 * amount * share
        table[at] = 16777216 if weight > 16777216 else -16777216 if weight < -16777216 else weight
        share = 256 - share


@micropython.viper
def copy_ring(out: ptr32, n: int, ring: ptr32, size: int, start: int, count: int):
    """Fill out[:n] with `count` cells of `ring` from `start`, and the rest with zeros."""
    at = start % size
    j = 0
    while count - j:
        out[j] = ring[at]
        j += 1
        at = at + 1 if at + 1 - size else 0  # a remainder would take three times as long
    while n - j:
        out[j] = 0
        j += 1


@micropython.viper
def unlikeness(bends: ptr32, n: int, ring: ptr32, size: int, end: int, count: int) -> int:
    """The mean difference in heading, back over `count` cells from the ends of two ways."""
    pad = 32 if int(1) << 31 > 0 else 0
    apart = total = 0
    at = end % size
    for j in range(1, count + 1):
        at = (at or size) - 1
        apart += (bends[n - j] << pad >> pad) >> 10
        apart -= (ring[at] << pad >> pad) >> 10
        apart = 65536 if apart > 65536 else -65536 if apart < -65536 else apart
        total += apart if apart > 0 else 0 - apart
    return total // count


@micropython.viper
def plan(speeds: ptr32, steering: ptr32, bends: ptr32, n: int, cell: int, count: int, how: ptr32):
    """Work out the speed of `count` cells, backwards from `cell`.

    A skid needs more steering than the bend does, so the greater of the two counts.

    `how` has the top speed (mm/s), half the track (Q8 cells), the sideways and the braking
    acceleration (mm/s^2), and what a change of bend counts for (Q8).
    """
    pad = 32 if int(1) << 31 > 0 else 0
    for step in range(count):
        at = (cell - step) % n
        bend = (bends[at] << pad >> pad) >> 10
        change = (bends[(at + 1) % n] << pad >> pad) - (bends[(at - 1) % n] << pad >> pad)
        bend = bend if bend > 0 else 0 - bend
        steered = (steering[at] << pad >> pad) >> 10
        steered = steered if steered > 0 else 0 - steered
        change = (change if change > 0 else 0 - change) >> 10
        speed = (how[0] << 14) // (16384 + ((bend * how[1]) >> 8))  # the outer wheel is flat out
        square = speed * speed
        sharpness = bend + ((change * how[4]) >> 8)
        sharpness = ((sharpness if sharpness > steered else steered) + 16) >> 4
        if how[2] * 40960 // sharpness < square:
            square = how[2] * 40960 // sharpness
        after = (((speeds[(at + 1) % n] << pad >> pad) >> 10) * 1000) >> 14
        if after > 0 and after * after + 80 * how[3] < square:
            square = after * after + 80 * how[3]
        while speed * speed > square:
            speed = (speed + square // speed) >> 1
        speeds[at] = speed * 16777


@micropython.viper
def relax(steering: ptr32, bends: ptr32, n: int, cell: int, count: int, share: int):
    """Smooth what `steering` adds to `bends`, in the cells that `plan` takes. `share` is Q8."""
    pad = 32 if int(1) << 31 > 0 else 0
    for step in range(count):
        at = (cell - step) % n
        bent = 0
        for j in range(3):
            near = (at + j - 1) % n
            extra = ((steering[near] << pad >> pad) - (bends[near] << pad >> pad)) >> 8
            bent += 0 - 2 * extra if j == 1 else extra
        weight = (steering[at] << pad >> pad) + bent * share
        steering[at] = (
            16777216 if weight > 16777216 else -16777216 if weight < -16777216 else weight
        )
