"""Iterative learning control over the places p of a lap, with a speed for each.

    W(p - v delay) += rate (e + tau de/dt)          e: how far the line is off centre
    V(p) = sqrt(a / max(|bend(p)|, |W(p)|))    or less, for the wheels and the brakes

W starts as the bends of a slow lap. The one number a, the grip that it dares to use, grows after
each lap on which e stayed small. When e is large and rising, a falls, and it grows more slowly
from then on.
"""

from foreflex_fw.core.context import FROZEN, Context
from foreflex_fw.core.declarations import Param, Settings
from foreflex_fw.core.senses import TRACK
from foreflex_fw.core.wheels import TOP_SPEED
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.course import CELL_UM, add_at, plan, relax
from foreflex_fw.kernels.fixed_point import limited, signal_as_weight, times, weight_as_signal
from foreflex_fw.portable import hot, zeros

RATE = Param("ilc.rate", 0.13, (0, 0.3), "", "Radians a cell that a full error adds in a lap")
TAU = Param("ilc.slope_s", 0.14, (0, 0.3), "s", "The error's rate of change counts for this long")
DELAY = Param(
    "ilc.delay_s", 0.06, (0, 0.2), "s", "An error is blamed on the steering this long ago"
)
SMOOTHING = Param("ilc.smoothing", 0.09, (0, 0.33), "", "Share given to each neighbour in a lap")
START = Param("ilc.start_m_s2", 3, (0.5, 10), "m/s2", "Sideways acceleration in the first fast lap")
MOST = Param("ilc.most_m_s2", 8.5, (0.5, 15), "m/s2", "It never grows past this")
GROWTH = Param("ilc.growth", 0.14, (0, 0.5), "", "Most that it grows in a lap")
ALARM = Param("ilc.alarm", 0.35, (0.1, 1), "", "Error, over half the row, from which it may fall")
RETREAT = Param("ilc.retreat", 0.1, (0, 0.3), "", "Share that it falls by; twice for a lost line")
BRAKING = Param("ilc.braking", 0.28, (0.1, 1), "", "Share of it that speeds up and slows down")
TWIST = Param("ilc.twist", 0.17, (0, 1), "", "How much a change of bend counts as a bend")

LENGTH, GRIP, BOLDNESS, LAST_PEAK = range(4)  # in `lap`, whose first two are in 10 m and 10 m/s2
UM_A_SIGNAL = 10_000_000 // ONE
MOST_GRIP = ONE * 3 // 2
SKID = ONE // 10  # a rise in the largest error, from one lap to the next
MOST_TEACHER = 4 * ONE
CELLS_A_TICK = 6
BRAKING_CELLS = 24  # are planned twice, as the lap's end must brake for its beginning


class Ilc:
    """Its tables have a weight for each cell: two in radians of turn, and one in m/s."""

    family = "course"
    role = "learner"

    def __init__(self, context: Context, name: str, cells: int) -> None:
        weights = context.weights
        self.cells = cells
        self.bends = weights.claim(name + ".bends", cells)
        self.steering = weights.claim(name + ".steering", cells)
        self.speeds = weights.claim(name + ".speeds", cells)
        self.lap = weights.claim(name + ".lap", 4)
        self.how = zeros(5)
        self.unplanned = 0
        self.peak = 0
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.plastic = not settings[FROZEN]
        self.rate, self.tau_ms = settings.scaled(RATE, ONE), settings.scaled(TAU, 1000)
        self.delay_ms, self.smoothing = (
            settings.scaled(DELAY, 1000),
            settings.scaled(SMOOTHING, 256),
        )
        self.start, self.growth = settings.scaled(START, ONE) // 10, settings.scaled(GROWTH, ONE)
        self.alarm, self.retreat = settings.scaled(ALARM, ONE), settings.scaled(RETREAT, ONE)
        self.most = settings.scaled(MOST, ONE) // 10
        self.braking = settings.scaled(BRAKING, ONE)
        how = self.how
        how[0], how[1] = settings.scaled(TOP_SPEED, 1000), 128 * settings[TRACK] // CELL_UM
        how[4] = settings.scaled(TWIST, 256)

    @hot
    def length_um(self) -> int:
        """0 while it knows no course."""
        return min(max(weight_as_signal(self.lap[LENGTH]) * UM_A_SIGNAL, 0), self.cells * CELL_UM)

    @hot
    def count(self) -> int:
        """How many of the cells the lap takes."""
        return (self.length_um() + CELL_UM // 2) // CELL_UM

    @hot
    def grip_mm_s2(self) -> int:
        return times(self._grip(), 10_000)

    @hot
    def push_mm_s2(self) -> int:
        return times(self.braking, self.grip_mm_s2())

    @hot
    def adopt(self, length_um: int) -> None:
        """Forget the old course. The caller then fills `bends`, and calls `begin`."""
        lap = self.lap
        lap[LENGTH] = signal_as_weight(length_um // UM_A_SIGNAL)
        lap[GRIP] = signal_as_weight(self.start)
        lap[BOLDNESS], lap[LAST_PEAK] = WEIGHT_ONE, 2 * WEIGHT_ONE

    @hot
    def begin(self) -> None:
        bends, steering, speeds = self.bends, self.steering, self.speeds
        for cell in range(self.cells):
            steering[cell] = bends[cell]
            speeds[cell] = 0
        self._replan()

    @hot
    def learn(self, n: int, place_um: int, moved_um: int, speed_mm_s: int, e: int, de: int) -> None:
        """In each tick of a fast lap. `de` is the change of `e` in 20 ms, and e is at most 1."""
        if not self.plastic:
            return
        if abs(e) > self.peak:
            self.peak = abs(e)
        teacher = e + de * self.tau_ms // 20
        amount = (
            times(limited(teacher, MOST_TEACHER), self.rate) * (moved_um // 16) // (CELL_UM // 16)
        )
        add_at(self.steering, n, place_um - speed_mm_s * self.delay_ms, amount)
        if self.unplanned > 0:
            cell = self.unplanned - 1 - BRAKING_CELLS
            plan(self.speeds, self.steering, self.bends, n, cell, CELLS_A_TICK, self.how)
            relax(self.steering, self.bends, n, cell, CELLS_A_TICK, self.smoothing)
            self.unplanned -= CELLS_A_TICK

    @hot
    def end_lap(self, lost: bool) -> None:
        if not self.plastic:
            return
        lap = self.lap
        boldness = min(max(weight_as_signal(lap[BOLDNESS]), 0), ONE)
        # In the first fast lap, a large error means only that the steering is still new.
        last_peak = weight_as_signal(lap[LAST_PEAK])
        if lost or (self.peak >= ONE and last_peak <= ONE):
            change, boldness = -2 * self.retreat, 0
        elif self.peak > max(self.alarm, last_peak + SKID):
            change, boldness = -self.retreat, boldness // 4
        else:
            change = times(times(boldness, self.growth), ONE - self.peak)
        lap[GRIP] = signal_as_weight(min(times(self._grip(), ONE + change), self.most))
        lap[BOLDNESS] = signal_as_weight(boldness)
        lap[LAST_PEAK] = signal_as_weight(self.peak)
        self._replan()

    @hot
    def _grip(self) -> int:
        return min(max(weight_as_signal(self.lap[GRIP]), ONE // 20), MOST_GRIP)

    @hot
    def _replan(self) -> None:
        self.peak = 0
        self.how[2], self.how[3] = self.grip_mm_s2(), self.push_mm_s2()
        self.unplanned = self.count() + BRAKING_CELLS
