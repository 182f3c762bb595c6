"""The arena and the robot's path, from above."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.patches import Circle, Patch, Rectangle

from foreflex.logs.reader import Log
from foreflex.report.style import BLUE, GREEN, ORANGE, RED
from foreflex_base.arrays import Floats
from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena
from foreflex_sim.arenas.starts import Pose


def draw_arena(axes: Axes, arena: Arena) -> None:
    width_m, height_m = arena.size_m
    shapes: list[Patch] = [Circle(c.at_m, c.radius_m) for c in arena.cylinder]
    for box in arena.box:
        corner_m = box.at_m[0] - box.size_m[0] / 2, box.at_m[1] - box.size_m[1] / 2
        shapes.append(
            Rectangle(corner_m, *box.size_m, angle=box.angle_deg, rotation_point="center")
        )
    axes.add_collection(PatchCollection(shapes, facecolor="#c4c8ce"))
    if arena.dock:
        axes.add_patch(Circle(arena.dock.at_m, PAD_RADIUS_M, color=GREEN, alpha=0.35, lw=0))
        axes.text(*arena.dock.at_m, "dock", ha="center", va="center", fontsize=7, zorder=5)
    for lamp in arena.lamp:
        axes.add_patch(Circle(lamp.at_m, 0.1, color="#f0c000", alpha=0.5, lw=0))
        axes.text(*lamp.at_m, "lamp", ha="center", va="center", fontsize=7, zorder=5)
    axes.set(xlim=(-width_m / 2, width_m / 2), ylim=(-height_m / 2, height_m / 2), aspect="equal")
    axes.spines[:].set_visible(True)


def draw_robot(axes: Axes, pose: Pose, outline_m: Sequence[complex]) -> None:
    """The outline is as `Body.outline_m` gives it. A wedge from the axle marks the front."""
    whole_m = np.array(outline_m)
    front_m = whole_m[np.abs(np.angle(whole_m)) < np.radians(46)]
    nose_m = np.append(front_m[np.argsort(np.angle(front_m))], 0)
    for zorder, colour, shape_m in (6, BLUE, whole_m), (7, ORANGE, nose_m):
        at_m = complex(*pose[:2]) + shape_m * np.exp(1j * pose[2])
        axes.fill(at_m.real, at_m.imag, color=colour, zorder=zorder)


def positions_m(log: Log) -> tuple[Floats, Floats]:
    """Truth from a simulator; from a real robot, its odometry, or with none the origin."""
    source = "truth" if log.setup.arena else "odometry"
    origin = np.zeros(len(log["tick"]))
    return log.columns.get(f"{source}_x_m", origin), log.columns.get(f"{source}_y_m", origin)


def draw_path(axes: Axes, log: Log, from_s: float, to_s: float, colour: str = BLUE) -> int:
    """The path over this time, with a cross at each bump. Returns how many bumps."""
    if log.arena:
        draw_arena(axes, log.arena.at(to_s))
        axes.set(xlabel="x (m)", ylabel="y (m)")
    else:
        axes.set(xlabel="odometry x (m)", ylabel="odometry y (m)")
        axes.set_aspect("equal", adjustable="datalim")
    x_m, y_m = positions_m(log)
    time_s = log.time_s
    first, last = np.searchsorted(time_s, (from_s, to_s))
    carried = np.searchsorted(time_s[first:last], log.placed_s)
    axes.plot(
        *(np.insert(m[first:last], carried, np.nan) for m in (x_m, y_m)), color=colour, lw=0.8
    )
    bumps = np.searchsorted(time_s, [t for t in log.result.bumps_at_s if from_s <= t < to_s])
    axes.plot(x_m[bumps], y_m[bumps], "x", color=RED, ms=7, mew=1.8)
    return len(bumps)


def draw_places(axes: Axes, log: Log) -> PolyCollection:
    """The learned values. Over an arena, they are turned and moved to where they truly lie."""
    places = log.result.places
    assert places
    column, row, value = np.transpose(places.cells)
    corners_m = ((column + 1j * row)[:, None] + (0, 1, 1 + 1j, 1j)) * places.cell_m
    if arena := log.arena:
        recent = slice(-60 * log.setup.rate_hz, None)
        believed = "map" if "map_x_m" in log.columns else "odometry"  # which in format 1 it was
        believed_m, true_m = (
            log[f"{source}_x_m"][recent] + 1j * log[f"{source}_y_m"][recent]
            for source in (believed, "truth")
        )
        turn = np.exp(
            1j * np.angle(np.vdot(believed_m - believed_m.mean(), true_m - true_m.mean()))
        )
        corners_m = (corners_m - believed_m.mean()) * turn + true_m.mean()
    squares = PolyCollection(list(np.dstack((corners_m.real, corners_m.imag))), array=value, lw=0)
    squares.set_clim(0, 1)
    axes.add_collection(squares)
    axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    if arena:
        draw_arena(axes, arena.at(log.result.robot_s))
    else:
        axes.autoscale()
    return squares
