"""The sensor mounts. Each stands on z = 0 and looks along x."""

from build123d import Location, Part, Pos, Rot

from hardware.plans.kits import RANGE_BOARD, RANGE_HOLE_PITCH_MM, RANGE_HOLE_RISE_MM, RECEIVER
from hardware.plans.layout import (
    CLEAR_MM,
    PILOT_MM,
    PLATE_MM,
    RANGE_TILT_DEG,
    Layout,
    both_sides,
)
from hardware.plans.shapes import box, level_hole, rods

RANGE_SCREWS = both_sides((-6.5, 3.0))
RANGE_BOARD_PLACE = Rot(Y=-RANGE_TILT_DEG) * Pos(Z=2)  # the middle of its lower back edge
BEACON_SCREWS = both_sides((-6.0, 3.0))


def range_places(layout: Layout) -> list[Location]:
    front = Pos(layout.plate_radius_mm - RANGE_BOARD.x - 1, 0, layout.deck_top_mm)
    return [Rot(Z=bearing) * front for bearing in layout.mounts("ranges")]


def range_mount() -> Part:
    """Backs only the lower part of the board, so that the wires leave over its top."""
    y = (-RANGE_BOARD.y / 2, RANGE_BOARD.y / 2)
    wall = box((-3, 0), y, (-4, 7)) - [
        Pos(0, side * RANGE_HOLE_PITCH_MM / 2, RANGE_HOLE_RISE_MM) * level_hole(PILOT_MM, (-4, 1))
        for side in (1, -1)
    ]
    mount = RANGE_BOARD_PLACE * wall + box((-9.5, -1), y, (0, PLATE_MM))
    return mount - [box((-20, 20), y, (-10, 0)), *rods(RANGE_SCREWS, CLEAR_MM, (0, PLATE_MM))]


def beacon_place(layout: Layout) -> Location:
    return Pos(layout.beacon_x_mm, 0, layout.lid_top_mm)


def receiver_places(layout: Layout) -> list[Location]:
    """The middle of each receiver's lower back edge; its legs bend out underneath."""
    bearing = max(layout.mounts("beacon"), default=0)
    return [Pos(2, side * 7, PLATE_MM + 4) * Rot(Z=side * bearing) for side in (1, -1)]


def beacon_mount(layout: Layout) -> Part:
    foot = box((-9, 7), (-13, 13), (0, PLATE_MM)) - rods(BEACON_SCREWS, CLEAR_MM, (0, PLATE_MM))
    wall = box((-2, 0), (-4, 4), (-5, RECEIVER.z + 1))
    return foot + [place * wall for place in receiver_places(layout)]
