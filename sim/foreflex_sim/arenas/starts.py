"""Where a robot may be put down: clear of everything, and with a way to the dock."""

import math
import random

import numpy as np
from numpy.typing import NDArray

from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena
from foreflex_sim.arenas.tape import Course

Pose = tuple[float, float, float]  # x_m, y_m, heading_rad
CELL_M = 0.02
START_GAP_M = 0.05


class Starts:
    def __init__(self, arena: Arena, radius_m: float) -> None:
        self.dock, self.arena, self.radius_m = arena.dock, arena, radius_m
        x_m, y_m = (
            (np.arange(count := round(side / CELL_M)) - (count - 1) / 2) * CELL_M
            for side in arena.size_m
        )
        gap_m = _clearance_m(arena, x_m, y_m, radius_m + 2 * START_GAP_M) - radius_m
        usable = gap_m > 0
        if arena.dock:
            dock_x_m, dock_y_m = arena.dock.at_m
            on_pad = np.hypot(x_m[:, None] - dock_x_m, y_m - dock_y_m) < PAD_RADIUS_M
            if not (usable & on_pad).any():
                raise ForeflexError(
                    "arena: the robot does not fit on the dock; clear room round it"
                )
            usable = _connected(usable, usable & on_pad) & ~on_pad
        columns, rows = np.nonzero(usable & (gap_m >= START_GAP_M))
        self.points_m = np.column_stack((x_m[columns], y_m[rows]))
        self.by_walls_m = self.points_m[gap_m[columns, rows] < START_GAP_M + 1.5 * CELL_M]
        if not len(self.points_m):
            raise ForeflexError(
                f"arena: no room to start; clear a spot {2 * (radius_m + START_GAP_M):.2f} m across"
                + (", off the dock and with a way to it" if arena.dock else "")
            )

    def draw(self, rng: random.Random, from_dock_m: float = 0) -> Pose:
        if (self.arena.floor.start or self.arena.line) and not from_dock_m:
            return self._given()
        points_m = self.points_m
        if self.dock and from_dock_m:
            points_m = points_m[np.hypot(*(points_m - self.dock.at_m).T) >= from_dock_m]
            if not len(points_m):
                raise ForeflexError(
                    f"arena: no start is {from_dock_m} m from the dock; make the arena larger"
                )
        x_m, y_m = points_m[rng.randrange(len(points_m))]
        return float(x_m), float(y_m), rng.uniform(-math.pi, math.pi)

    def _given(self) -> Pose:
        start = self.arena.floor.start
        pose = (*start[:2], math.radians(start[2])) if start else Course(self.arena.line[0]).start
        x_m, y_m = np.array(pose[:2])[:, None]
        if _clearance_m(self.arena, x_m, y_m, self.radius_m).item() < self.radius_m:
            place = "the floor's start" if start else "the line's first point"
            raise ForeflexError(
                f"arena: the robot does not fit on {place}; keep that "
                f"{self.radius_m:g} m from walls and obstacles"
            )
        return pose


def _clearance_m(
    arena: Arena, x_m: NDArray[np.float64], y_m: NDArray[np.float64], enough_m: float
) -> NDArray[np.float64]:
    """Each grid point's distance to the nearest thing, exact where that is under `enough_m`."""
    width_m, height_m = arena.size_m
    clearance_m = np.minimum(width_m / 2 - np.abs(x_m)[:, None], height_m / 2 - np.abs(y_m))
    for obstacle in arena.obstacles:
        span_m = obstacle.reach_m + enough_m
        columns, rows = (
            slice(*np.searchsorted(axis_m, (at_m - span_m, at_m + span_m)))
            for axis_m, at_m in zip((x_m, y_m), obstacle.at_m, strict=True)
        )
        nearby_m = clearance_m[columns, rows]
        np.minimum(nearby_m, obstacle.distance_m(x_m[columns, None], y_m[rows]), out=nearby_m)
    return np.asarray(clearance_m)


def _connected(free: NDArray[np.bool_], sources: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The free cells that can be reached from `sources`. The walls keep the border unfree."""
    stride = free.shape[1]
    unvisited = free.flatten()
    front = np.flatnonzero(sources)
    while len(front):
        unvisited[front] = False
        around = (front[:, None] + (-1, 1, -stride, stride)).ravel()
        # Not `np.unique`, whose first call imports numpy.ma.
        front = np.fromiter(set(around[unvisited[around]].tolist()), np.intp)
    return free & ~unvisited.reshape(free.shape)
