"""The geometry of tape: the course along its middle, and the strips that lie on the floor."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foreflex_base.arrays import Floats
from foreflex_sim.arenas.arena import Line, Point

MARK_M = 0.12  # the length of a start mark
ARC_STEP_RAD = math.radians(6)
Places = NDArray[np.complex128]  # x + iy, in metres


class Course:
    """The middle of a line, gaps included. A closed one has its first point again at the end."""

    def __init__(self, line: Line) -> None:
        self.closed = line.closed
        self.places: Places = np.array([complex(*point) for point in line.route_m])
        self.along_m: Floats = np.append(0, np.cumsum(np.abs(np.diff(self.places))))
        self.length_m = float(self.along_m[-1])

    @property
    def start(self) -> tuple[float, float, float]:
        """The pose at the first point, facing the second."""
        first, second = map(complex, self.places[:2])
        return first.real, first.imag, cmath.phase(second - first)

    def at(self, along_m: Floats) -> Places:
        """The places that lie so far along it."""
        period_m = self.length_m if self.closed else None
        return np.asarray(np.interp(along_m, self.along_m, self.places, period=period_m))

    def between(self, from_m: float, to_m: float) -> Places:
        inner = self.places[(self.along_m > from_m + 1e-9) & (self.along_m < to_m - 1e-9)]
        first, last = np.interp([from_m, to_m], self.along_m, self.places)
        return np.array([first, *inner, last])

    def curvature_per_m(self, along_m: Floats, span_m: float = 0.04) -> Floats:
        """How sharply it bends to the left, over `span_m` either side of each place."""
        before, here, after = (self.at(along_m + step * span_m) for step in (-1, 0, 1))
        return np.asarray(np.angle((after - here) * np.conj(here - before)) / span_m)


class Strip(NamedTuple):
    """Unbroken tape through `places`, with round corners and square ends."""

    places: Places
    width_m: float
    darkness: float


def strips(line: Line) -> list[Strip]:
    """What lies between the gaps, and then any start mark."""
    course, from_m, runs = Course(line), 0.0, []
    for gap_from_m, gap_to_m in [*sorted(line.gaps_m), (course.length_m, math.inf)]:
        if gap_from_m > from_m:
            runs.append(course.between(from_m, gap_from_m))
        from_m = max(from_m, gap_to_m)
    if line.closed and not line.gaps_m:
        runs = [np.append(course.places, course.places[1])]  # so that the first corner is round
    if line.start_mark:
        across = 1j * cmath.rect(MARK_M / 2, course.start[2])
        runs.append(course.places[0] + np.array([across, -across]))
    return [Strip(places, line.width_m, line.darkness) for places in runs]


def rounded(corners: Sequence[complex], radii_m: Sequence[float]) -> tuple[Point, ...] | None:
    """A closed polygon with an arc at each corner, from the middle of its longest straight.

    None if the arcs do not fit.
    """
    arcs, tangents_m = [], []
    for at, (corner, radius_m) in enumerate(zip(corners, radii_m, strict=True)):
        into, out = corner - corners[at - 1], corners[(at + 1) % len(corners)] - corner
        turn_rad, ahead = cmath.phase(out / into), into / abs(into)
        tangents_m.append(radius_m * math.tan(abs(turn_rad) / 2))
        spoke = -1j * ahead * math.copysign(radius_m, turn_rad)
        centre = corner - ahead * tangents_m[-1] - spoke
        angles_rad = np.linspace(0, turn_rad, 1 + math.ceil(abs(turn_rad) / ARC_STEP_RAD))
        arcs.append(centre + spoke * np.exp(1j * angles_rad))
    sides = pairwise(range(-1, len(corners)))
    straights_m = [abs(corners[b] - corners[a]) - tangents_m[a] - tangents_m[b] for a, b in sides]
    if min(straights_m) < -1e-9:
        return None
    first = int(np.argmax(straights_m))
    start = (arcs[first - 1][-1] + arcs[first][0]) / 2
    places = np.concatenate([[start], *arcs[first:], *arcs[:first]]).round(5)
    return tuple((float(place.real), float(place.imag)) for place in places)
