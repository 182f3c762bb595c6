"""A map of places, whose values lead home while the beacon is out of sight.

The robot marks the floor cells that it drives through as free, and those in which it sees a wall as
blocked. Value iteration over them spreads the dock's value. The map lives in the odometry's frame,
so it lasts for one run. It steers only while it proves itself: the walls must agree with the
compass, the sensors' learned sides with their bearings, the dock must turn up where it was
expected, and following it must make progress.
"""

from array import array

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Param, Settings, Signal
from foreflex_fw.core.layout import AHEAD, LEFT, RIGHT
from foreflex_fw.core.senses import SINE, Senses
from foreflex_fw.exact import MILLION
from foreflex_fw.kernels import WEIGHT_ONE
from foreflex_fw.kernels.mapping import next_known, relax
from foreflex_fw.navigation.compass import BEARING, Compass
from foreflex_fw.portable import TYPE_CHECKING, Any, Ints, zeros

if TYPE_CHECKING:
    from collections.abc import Callable

ENABLED = Param("places.enabled", True, None, "", "Learn a map of places, and follow it home")
CELL = Param("places.cell_m", 0.14, (0.05, 1), "m", "The map repeats after 32 cells", live=False)

POSE = (
    Signal("map_x_m", MILLION, "m", "The odometry's x, corrected by the walls and the dock"),
    Signal("map_y_m", MILLION, "m", "The odometry's y, corrected likewise"),
    Signal("map_heading_rad", MILLION, "rad", "The odometry's heading, corrected likewise"),
)

SIDE = 32
CELLS = SIDE * SIDE
STEPS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
# For `relax`: steps modulo the side, and a discount of 0.95 a cell.
MOVES = array("i", [n for x, y in STEPS for n in (x % SIDE, y % SIDE, 15237 if x and y else 15565)])
HOME_VALUE = 8 * 65536  # as `relax` sets it
FREE = 7  # the bits of a cell that count how surely it is free
SWEEP = 16
SIGHT_MM = 350  # further off, a sensor's cone is wider than a cell
PAD_UM = 110_000  # the dock's centre is about this far ahead of where its pad is first felt
ASTRAY_UM = 350_000
SQUARE_UNCERTAINTY = 70  # among walls that are not square, the compass stays above this
TURN_MRAD_S = 2500
PATIENCE_S = 4
DISORDER = WEIGHT_ONE // 32  # by which a sensor's learned side may lie left of its left neighbour's


class Places:
    def __init__(self, context: Context, senses: Senses) -> None:
        self.senses = senses
        self.pose = context.signals.claim(*POSE) if senses.suits_map else zeros(3)
        self.compass = Compass(context, senses, self.pose)
        self.value = zeros(CELLS)
        self.cell_um: int = context.settings[CELL]
        self.home_um = zeros(2)
        self.goal = self.cell = self.way = -1
        self.column = self.row = self.sensor = self.swept = 0
        self.trusted = False
        self.fan: tuple[Ints, int, int, int] | None = None
        self.turn: int | None = None
        self.asked = self.aiming = False
        self.target_column = self.target_row = 0
        self.begin()
        context.on_settings(self.configure)

    def configure(self, settings: Settings) -> None:
        self.enabled = settings[ENABLED] and self.senses.suits_map
        self.rate_hz = settings.scaled(RATE)
        self.bearing = settings.scaled(BEARING, 256) // 360

    def chores(self) -> "tuple[Callable[[], None], ...]":
        """Short jobs that keep the map up, to be done in this order, over and over."""
        return self._track, self._spread_values, self._plan, self._aim, self._correct_heading

    def begin(self) -> None:
        """A search starts."""
        self.best = self.waited_ticks = 0

    def steer(self) -> "int | None":
        """A turn rate in mrad/s, or None if it has no idea."""
        if not (self.trusted and self.enabled) or self.compass.uncertainty > SQUARE_UNCERTAINTY:
            return None
        if self.miswired():
            return None
        self.asked = True
        self.waited_ticks += 1
        if self.waited_ticks > PATIENCE_S * self.rate_hz:
            self._lose_faith()
        return self.turn if self.waited_ticks >= 0 else None

    def check_against(self, sides: Ints) -> None:
        """Steer only while these learned sides of the range sensors agree with their bearings."""
        if self.senses.suits_map:
            sectors = list(self.senses.sectors)
            self.fan = sides, sectors.index(LEFT), sectors.index(AHEAD), sectors.index(RIGHT)

    def miswired(self) -> bool:
        if not self.fan:
            return False
        sides, left, ahead, right = self.fan
        return sides[ahead] > sides[left] + DISORDER or sides[right] > sides[ahead] + DISORDER

    def arrive(self) -> None:
        """The search has reached the dock."""
        if not (self.enabled and self.compass.locked):
            return
        pose, home_um = self.pose, self.home_um
        facing = pose[2] // 24544
        x_um = pose[0] + (PAD_UM >> 4) * SINE[facing + 64 & 255] // 1024
        y_um = pose[1] + (PAD_UM >> 4) * SINE[facing & 255] // 1024
        near = abs(x_um - home_um[0]) < ASTRAY_UM and abs(y_um - home_um[1]) < ASTRAY_UM
        self.trusted = near and self.goal >= 0
        if self.trusted:
            # Meet part way: where the pad is entered says only roughly where its centre is.
            pose[0] -= (x_um - home_um[0]) // 2
            pose[1] -= (y_um - home_um[1]) // 2
        else:
            # The dock has moved, or the odometry has slipped. What it sees will mend the map.
            home_um[0], home_um[1] = x_um, y_um
        self.goal = pose[0] // self.cell_um % SIDE + pose[1] // self.cell_um % SIDE * SIDE
        self.value[self.goal] |= FREE
        self.cell = -1

    def chart(self) -> "tuple[dict[str, Any], bytes]":
        fields = {
            "side": SIDE,
            "cell_um": self.cell_um,
            "centre": (self.column, self.row),
            "one": HOME_VALUE,
        }
        return fields, bytes(self.value) if self.goal >= 0 else b""

    def _spread_values(self) -> None:
        if self.enabled:
            first = next_known(self.value, self.swept)
            relax(self.value, MOVES, first, SWEEP, self.goal)
            self.swept = first + SWEEP - 1

    def _plan(self) -> None:
        self.aiming = self.asked and self._pick_target()
        self.asked = False

    def _aim(self) -> None:
        self.turn = self._turn_to_target() if self.aiming else None

    def _correct_heading(self) -> None:
        if self.enabled:
            self.compass.step()

    def _track(self) -> None:
        """Count for the cell that it is in, and against one in which a sensor sees a wall."""
        if not self.enabled:
            return
        sensor = self.sensor
        self.sensor = (sensor + 1) % 3
        pose, cell_um, value = self.pose, self.cell_um, self.value
        self.column = column = pose[0] // cell_um
        self.row = row = pose[1] // cell_um
        cell = column % SIDE + row % SIDE * SIDE
        range_mm = self.senses.held_mm[sensor]
        if cell != self.cell:
            self.cell = cell
            if self.compass.locked:
                value[cell] = value[cell] + 3 if value[cell] & FREE < 4 else value[cell] | FREE
        if range_mm < SIGHT_MM:
            # As the odometry drifts, visits to both sides of a wall would wear a way through it.
            range_mm += self.compass.radius_mm + 30
            facing = pose[2] // 24544 + (1 - sensor) * self.bearing
            column = (pose[0] + (range_mm * SINE[facing + 64 & 255] >> 4)) // cell_um
            row = (pose[1] + (range_mm * SINE[facing & 255] >> 4)) // cell_um
            cell = column % SIDE + row % SIDE * SIDE
            value[cell] -= (value[cell] & FREE) + 1 >> 1

    def _pick_target(self) -> bool:
        """The cell two steps up the values, if there is a way up."""
        cell = self.cell
        self.way = way = self._best_way(cell) if cell >= 0 else -1
        if way < 0:
            return False
        if self.value[cell] > self.best and self.waited_ticks >= 0:
            self.best = self.value[cell]
            self.waited_ticks = 0
        dx, dy = STEPS[way]
        further = self._best_way(_neighbour(cell, way))
        if further >= 0:
            dx, dy = dx + STEPS[further][0], dy + STEPS[further][1]
        self.target_column, self.target_row = self.column + dx, self.row + dy
        return True

    def _turn_to_target(self) -> int:
        pose, cell_um = self.pose, self.cell_um
        x_mm = (self.target_column * cell_um + cell_um // 2 - pose[0]) // 1000
        y_mm = (self.target_row * cell_um + cell_um // 2 - pose[1]) // 1000
        facing = pose[2] // 24544
        cos, sin = SINE[facing + 64 & 255], SINE[facing & 255]
        ahead, left = x_mm * cos + y_mm * sin >> 14, y_mm * cos - x_mm * sin >> 14
        if abs(left) >= ahead:
            return TURN_MRAD_S if left > 0 else -TURN_MRAD_S
        return TURN_MRAD_S * left // ahead

    def _best_way(self, cell: int) -> int:
        return relax(self.value, MOVES, cell, 1, self.goal)

    def _lose_faith(self) -> None:
        """No progress: count the cell that it was making for as blocked, and wander for a while."""
        if self.way >= 0 and self.cell >= 0:
            self.value[_neighbour(self.cell, self.way)] &= ~FREE
        self.best = 0
        self.waited_ticks = -2 * self.rate_hz


def _neighbour(cell: int, way: int) -> int:
    return (cell + STEPS[way][0]) % SIDE + (cell // SIDE + STEPS[way][1]) % SIDE * SIDE
