"""Closed tape tracks: one drawn from a seed, and a few that have names."""

import cmath
import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foreflex_sim.arenas.arena import Arena, Line
from foreflex_sim.arenas.tape import Course, rounded

LENGTHS_M = 4, 8
RADII_M = 0.1, 0.3
APART_M = 0.18  # two stretches of a drawn track come no closer
WALL_GAP_M = 0.5


def _round(line: Line) -> Arena:
    width_m, height_m = 2 * (np.abs(line.points_m).max(axis=0) + WALL_GAP_M)
    return Arena((math.ceil(10 * width_m) / 10, math.ceil(10 * height_m) / 10), line=(line,))


def drawn_track(rng: random.Random) -> Arena:
    """Straights and arcs, bending both ways, and run in either direction."""
    while True:
        count, size_m, way = rng.randint(7, 12), rng.uniform(0.7, 1.3), rng.choice((1, -1))
        corners = [
            cmath.rect(
                size_m * rng.uniform(0.45, 1.15),
                way * math.tau * (at + rng.uniform(-0.3, 0.3)) / count,
            )
            for at in range(count)
        ]
        if points_m := rounded(corners, [rng.uniform(*RADII_M) for _ in corners]):
            line = Line(points_m, closed=True, start_mark=True)
            if _is_fair(Course(line)):
                return _round(line)


def _is_fair(course: Course) -> bool:
    along_m = np.arange(0, course.length_m, 0.03)
    places, bends_per_m = course.at(along_m), course.curvature_per_m(along_m)
    round_m = np.abs(along_m[:, None] - along_m)
    distant = np.minimum(round_m, course.length_m - round_m) > 2 * APART_M
    return bool(
        LENGTHS_M[0] <= course.length_m <= LENGTHS_M[1]
        and course.along_m[1] >= 0.2
        and min(bends_per_m.max(), -bends_per_m.min()) > 3
        and np.abs(places[:, None] - places)[distant].min() >= APART_M
    )


def _named(corners: Sequence[complex], radius_m: float, **keys: Any) -> Callable[[object], Arena]:
    def arena(_: object) -> Arena:
        points_m = rounded(corners, [radius_m] * len(corners))
        assert points_m
        return _round(Line(points_m, closed=True, start_mark=True, **keys))

    return arena


_OVAL = 0.7 - 0.3j, 0.7 + 0.3j, -0.7 + 0.3j, -0.7 - 0.3j
_EIGHT = 0.9, 0.9 + 0.7j, 0.7j, -0.7j, -0.7 - 0.7j, -0.7
_HAIRPINS = (
    *(0.8 - 0.6j, 0.8 + 0.6j, 0.5 + 0.6j, 0.5 - 0.2j, 0.2 - 0.2j, 0.2 + 0.6j),
    *(-0.1 + 0.6j, -0.1 + 0.1j, -0.8 + 0.1j, -0.8 - 0.6j),
)
TRACKS: dict[str, Callable[[random.Random], Arena]] = {
    "track": drawn_track,
    "oval": _named(_OVAL, 0.29),
    "gaps": _named(_OVAL, 0.29, gaps_m=((0.2, 0.23), (1.6, 1.64), (2.0, 2.04))),
    "eight": _named(_EIGHT, 0.2),
    "hairpins": _named(_HAIRPINS, 0.14),
}
