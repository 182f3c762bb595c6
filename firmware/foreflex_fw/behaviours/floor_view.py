"""What the floor sensors tell of a line, once they have calibrated themselves on it."""

from array import array

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Refusal, Signal
from foreflex_fw.kernels import ONE
from foreflex_fw.kernels.floor import gauge, locate, scan
from foreflex_fw.portable import Ints, inlined, zeros

SHOWN = (
    Signal("line_offset", ONE, "", "Where the line is: 1 at the leftmost sensor, -1 the rightmost"),
    Signal("line_reflex", ONE, "", "The late reflex, when the line is nearly lost; positive left"),
    Signal("line_bars", 1, "", "Cross-bars passed, such as the start mark"),
)
OFFSET, REFLEX, BARS = range(3)
SLOPE, BLIND_UM, SIDE, SPOILED = range(4)  # in `state`
SLOPES_A_SECOND = 50  # a slope is the offset's change in one such step
ROW_DEPTH_UM = 20_000  # a row may be bent
NARROW_UM = 25_000  # from the middle to the outermost sensor
LEAST_CONTRAST = 10  # percent of the sense's scale
NOISE_FLOOR = 10  # percent of a sensor's contrast


def nearest_row(ahead_um: "list[int]") -> "list[int]":
    return [i for i, um in enumerate(ahead_um) if um <= min(ahead_um) + ROW_DEPTH_UM]


class FloorView:
    """`x` has every sensor in input order, from 0 on the floor to ONE on the line.

    Offset and reflex come from the row that is nearest the axle, whose places are inborn.
    """

    def __init__(self, context: Context) -> None:
        senses = context.senses
        raw, self.scale = senses.scaled("floor")
        self.raw: Ints = raw
        self.n = n = len(self.raw)
        ahead_um = senses.layout.places_um("floor", "ahead_m")
        left_um = senses.layout.places_um("floor", "left_m")
        row = nearest_row(ahead_um)
        row.sort(key=lambda i: -left_um[i])
        if not (row and left_um[row[0]] > 0 > left_um[row[-1]] and min(ahead_um) > 0):
            raise Refusal(
                "a line needs floor sensors ahead of the axle, left and right in the nearest row; "
                "correct positions_m in the profile"
            )
        self.half_um: int = max(left_um[row[0]], -left_um[row[-1]])
        self.ahead_um: int = sum([ahead_um[i] for i in row]) // len(row)
        self.furthest_um = max(ahead_um)
        # The turn that takes each sensor well across the line, in milliradians.
        self.sweep_mrad = max([(abs(left_um[i]) + 30_000) * 1000 // ahead_um[i] for i in range(n)])
        self.middle = min(row[1:-1] or row, key=lambda i: abs(left_um[i]))
        self.sees_bars = len(row) > 2
        self.outer = row[0], row[-1]
        self.row = array("i", [n for i in row for n in (i, left_um[i] * ONE // self.half_um)])
        rate_hz = context.settings.scaled(RATE)
        middle, scale = self.middle if self.sees_bars else -1, (rate_hz << 8) // SLOPES_A_SECOND
        # In a narrow row, plain tape covers the middle sensor and an outer one at once.
        edge = ONE * 3 // 5 if self.half_um > NARROW_UM else ONE
        self.how = array("i", (len(row), middle, scale, min(256, 25_600 // rate_hz), edge))
        self.state = zeros(7)
        self.shown = context.signals.claim(*SHOWN)
        self.x, self.zero, self.span = zeros(n), zeros(n), zeros(n)
        self.smooth = zeros(n)
        self.samples = self.middle_sum = 0

    def sample(self) -> None:
        """In each tick of the sweep. Until `calibrate`, `zero` and `span` hold the extremes."""
        gauge(self.smooth, self.zero, self.span, self.raw, self.n, 0 if self.samples else 1)
        self.samples += 1
        self.middle_sum += self.smooth[self.middle]

    def calibrate(self) -> bool:
        """Returns whether the row saw a line. That is the shade which its middle saw less of."""
        zero, span, middle = self.zero, self.span, self.middle
        dark_floor = 2 * (self.middle_sum // self.samples) > zero[middle] + span[middle]
        for i in range(self.n):
            floor, line = zero[i], span[i]
            if dark_floor:
                floor, line = line, floor
            zero[i] = floor + (line - floor) * NOISE_FLOOR // 100
            span[i] = line - zero[i] if 100 * abs(line - floor) > LEAST_CONTRAST * self.scale else 0
        left, right = self.outer
        return bool(span[left] and span[middle] and span[right])

    @inlined
    def look(self, step_um: int) -> None:
        """In each tick after that. `step_um` is the way driven since the last."""
        scan(self.x, self.raw, self.zero, self.span, self.n)
        locate(self.shown, self.state, self.x, self.row, self.how, step_um)
