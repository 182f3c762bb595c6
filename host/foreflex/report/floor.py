"""The arena and the robot's path, from above."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Rectangle

from foreflex.logs.reader import Log
from foreflex.report.style import BLUE, GREEN, ORANGE, RED
from foreflex_base.arrays import Floats
from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena
from foreflex_sim.arenas.pictures import darkness_of
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.arenas.tape import Strip, strips

PALENESS = 0.5  # black is drawn as this grey, so that a path shows on it


class Tape(Line2D):
    """A strip of tape, whose width is to scale at any size of the axes."""

    def __init__(self, strip: Strip, colour: str) -> None:
        super().__init__(strip.places.real, strip.places.imag, color=colour, zorder=0.5, snap=False)
        self.set(solid_capstyle="butt", solid_joinstyle="round")
        self.width_m = strip.width_m

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (self.width_m, 0)])
        self.set_linewidth(float((right - left) / renderer.points_to_pixels(1)))
        super().draw(renderer)


def _grey(darkness: float) -> str:
    return str(1 - PALENESS * darkness)


def draw_arena(axes: Axes, arena: Arena) -> None:
    width_m, height_m = arena.size_m
    if arena.floor.picture:
        edges_m = -width_m / 2, width_m / 2, -height_m / 2, height_m / 2
        darkness = darkness_of(arena.floor.picture)
        axes.imshow(darkness, "gray_r", vmin=0, vmax=1 / PALENESS, extent=edges_m, zorder=0)
    elif arena.line:
        axes.set_facecolor(_grey(arena.floor.darkness))
    for strip in (strip for line in arena.line for strip in strips(line)):
        axes.add_line(Tape(strip, _grey(strip.darkness)))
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


def draw_floor(axes: Axes, log: Log, at_s: float) -> None:
    """What `positions_m` are drawn over."""
    if log.arena:
        draw_arena(axes, log.arena.at(at_s))
        axes.set(xlabel="x (m)", ylabel="y (m)")
    else:
        axes.set(xlabel="odometry x (m)", ylabel="odometry y (m)")
        axes.set_aspect("equal", adjustable="datalim")


def draw_path(axes: Axes, log: Log, from_s: float, to_s: float, colour: str = BLUE) -> int:
    """The path over a time in which the arena stood still, and its bumps. Returns how many."""
    draw_floor(axes, log, from_s)
    x_m, y_m = positions_m(log)
    time_s = log.time_s
    first, last = np.searchsorted(time_s, (from_s, to_s))
    carried = np.searchsorted(time_s[first:last], log.placed_s)
    axes.plot(
        *(np.insert(m[first:last], carried, np.nan) for m in (x_m, y_m)), color=colour, lw=0.8
    )
    bumps = np.searchsorted(time_s, [t for t in log.result.bumps_at_s if from_s <= t < to_s])
    bumps = bumps.clip(max=len(time_s) - 1)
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
