"""An arena, as its file describes it."""

import cmath
import math
from functools import reduce
from itertools import groupby, pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import fields, replace

from foreflex_base.arrays import Floats
from foreflex_base.files import Section

PAD_RADIUS_M = 0.12
MIN_SIDE_M, MAX_SIDE_M = 0.3, 20
MAX_OBSTACLES = 2000
DATA_URL = "data:image/png;base64,"
MAX_CHANGES = 100
MAX_LAMPS = 20
MAX_LINES = 50
MAX_LINE_POINTS = 5000
MAX_LINE_M = 200
MAX_GAPS = 500
# What to tell a user whose arena lacks the table that a sense needs.
SOURCES = {
    "dock": "a dock; add a [dock] table with at_m = [x, y]",
    "line": "tape; give --arena track, or add a [[line]] table with points_m = [[x, y], ...]",
    "lamp": "a lamp; add a [[lamp]] table with at_m = [x, y]",
}

Coordinate = Annotated[float, Meta(ge=-10, le=10)]
Point = tuple[Coordinate, Coordinate]
Angle = Annotated[float, Meta(ge=-360, le=360)]
Length = Annotated[float, Meta(ge=0.002, le=20)]
Side = Annotated[float, Meta(ge=MIN_SIDE_M, le=MAX_SIDE_M)]
Darkness = Annotated[float, Meta(ge=0, le=1)]  # 0 is white
Along = Annotated[float, Meta(ge=0, le=MAX_LINE_M)]


class Box(Section, frozen=True):
    at_m: Point
    size_m: tuple[Length, Length]
    angle_deg: Angle = 0

    @property
    def reach_m(self) -> float:
        return math.hypot(*self.size_m) / 2

    def distance_m(self, x_m: Floats | float, y_m: Floats | float) -> Floats:
        """From each point to the box; 0 inside it."""
        cos, sin = math.cos(math.radians(self.angle_deg)), math.sin(math.radians(self.angle_deg))
        dx, dy = x_m - self.at_m[0], y_m - self.at_m[1]
        along = np.maximum(np.abs(dx * cos + dy * sin) - self.size_m[0] / 2, 0)
        across = np.maximum(np.abs(dy * cos - dx * sin) - self.size_m[1] / 2, 0)
        return np.asarray(np.hypot(along, across))

    def outline_m(self) -> list[Point]:
        turn = cmath.rect(1, math.radians(self.angle_deg))
        half = complex(*self.size_m) / 2
        corners = half, -half.conjugate(), -half, half.conjugate()
        return [_point(complex(*self.at_m) + turn * corner) for corner in corners]


class Cylinder(Section, frozen=True):
    at_m: Point
    radius_m: Length

    @property
    def reach_m(self) -> float:
        return self.radius_m

    def distance_m(self, x_m: Floats | float, y_m: Floats | float) -> Floats:
        """From each point to the cylinder; 0 inside it."""
        from_axis = np.hypot(x_m - self.at_m[0], y_m - self.at_m[1])
        return np.asarray(np.maximum(from_axis - self.radius_m, 0))

    def outline_m(self) -> list[Point]:
        """A polygon within 0.5% of the radius."""
        spokes = (cmath.rect(self.radius_m, math.tau * side / 32) for side in range(32))
        return [_point(complex(*self.at_m) + spoke) for spoke in spokes]


def _point(at_m: complex) -> Point:
    return at_m.real, at_m.imag


class Dock(Section, frozen=True):
    at_m: Point


class Lamp(Section, frozen=True):
    """It hangs clear of the robot, and obstacles cast shadows."""

    at_m: Point
    brightness: Annotated[float, Meta(ge=0, le=100)] = 1


class Line(Section, frozen=True):
    """Tape, straight from point to point. The robot starts at the first, facing the second."""

    points_m: Annotated[tuple[Point, ...], Meta(min_length=2, max_length=MAX_LINE_POINTS)]
    closed: bool = False
    width_m: Annotated[float, Meta(ge=0.005, le=0.1)] = 0.019
    start_mark: bool = False  # a cross-bar at the first point
    darkness: Darkness = 0.9
    gaps_m: Annotated[tuple[tuple[Along, Along], ...], Meta(max_length=MAX_GAPS)] = ()  # from, to

    def __post_init__(self) -> None:
        if len(set(self.points_m)) < 2 + self.closed:
            raise ValueError(f"points_m needs at least {2 + self.closed} different points")
        length_m = sum(math.dist(*ends) for ends in pairwise(self.route_m))
        if length_m > MAX_LINE_M:
            raise ValueError(f"the line is {length_m:.0f} m long; keep to {MAX_LINE_M} m")
        if not all(from_m < to_m <= length_m for from_m, to_m in self.gaps_m):
            raise ValueError(f"give each of gaps_m as [from, to], between 0 and {length_m:.3f} m")

    @property
    def route_m(self) -> list[Point]:
        """Its points without repeats, and the first again if it is closed."""
        return [point for point, _ in groupby(self.points_m + self.points_m[: self.closed])]


class Floor(Section, frozen=True):
    darkness: Darkness = 0.15
    grip: Annotated[float, Meta(ge=0.1, le=2)] | None = None  # in place of the tyres' own friction
    picture: Annotated[str, Meta(pattern="^" + DATA_URL)] | None = None  # stretched over the floor
    start: tuple[Coordinate, Coordinate, Angle] | None = None


Lines = Annotated[tuple[Line, ...], Meta(max_length=MAX_LINES)]
Boxes = Annotated[tuple[Box, ...], Meta(max_length=MAX_OBSTACLES)]
Cylinders = Annotated[tuple[Cylinder, ...], Meta(max_length=MAX_OBSTACLES)]
Lamps = Annotated[tuple[Lamp, ...], Meta(max_length=MAX_LAMPS)]
Strength = Annotated[float, Meta(ge=0, le=2)]


class Change(Section, frozen=True):
    """What becomes different at a set time, and stays so."""

    at_s: Annotated[float, Meta(ge=0, le=1e6)]
    dock_at_m: Point | None = None
    box: Boxes | None = None  # these take the place of all earlier boxes
    cylinder: Cylinders | None = None
    motor_left: Strength | None = None  # its speed, as a share of a sound one's
    motor_right: Strength | None = None
    swap_receivers: bool = False
    blind: str | None = None  # it answers, but senses nothing
    silent: str | None = None  # it stops answering, so the robot stops
    range_order: tuple[int, ...] | None = None  # input i now hears range sensor range_order[i]
    line: Lines | None = None  # these take the place of all earlier tape
    lamp: Lamps | None = None

    def in_words(self) -> str:
        """Such as "arena: box, dock_at_m changed"."""
        names = [f.name for f in fields(self)[1:] if getattr(self, f.name) != f.default]
        return f"arena: {', '.join(names)} changed"


class Arena(Section, frozen=True):
    """Walls run all round, and the origin is the centre."""

    size_m: tuple[Side, Side]
    dock: Dock | None = None
    box: Boxes = ()
    cylinder: Cylinders = ()
    change: Annotated[tuple[Change, ...], Meta(max_length=MAX_CHANGES)] = ()
    lamp: Lamps = ()
    line: Lines = ()  # the first is the course, on which laps are counted
    floor: Floor = Floor()

    def __post_init__(self) -> None:
        if self.dock and not self._holds(self.dock.at_m, 0):
            raise ValueError("dock at_m is outside the walls; the origin is the arena's centre")
        for number, lamp in enumerate(self.lamp, 1):
            if not self._holds(lamp.at_m, 0):
                raise ValueError(
                    f"lamp #{number} is outside the walls; the origin is the arena's centre"
                )
        for number, line in enumerate(self.line, 1):
            if not all(self._holds(point, 0) for point in line.points_m):
                raise ValueError(
                    f"line #{number} runs outside the walls; the origin is the arena's centre"
                )
        kinds: dict[str, tuple[Box | Cylinder, ...]] = {"box": self.box, "cylinder": self.cylinder}
        for kind, obstacles in kinds.items():
            for number, obstacle in enumerate(obstacles, 1):
                if not self._holds(obstacle.at_m, obstacle.reach_m):
                    raise ValueError(
                        f"{kind} #{number} is outside the walls; the origin is the arena's centre"
                    )
                if self.dock and obstacle.distance_m(*self.dock.at_m) == 0:
                    raise ValueError(f"the dock is inside {kind} #{number}; move one of them")
        layout = self
        for change in self.changes:
            try:
                layout = layout.after(change)
            except ValueError as error:
                raise ValueError(f"after the change at {change.at_s:g} s, {error}") from None

    @property
    def changes(self) -> list[Change]:
        return sorted(self.change, key=lambda change: change.at_s)

    def after(self, change: Change) -> "Arena":
        """The layout that a change leaves."""
        return Arena(
            self.size_m,
            Dock(change.dock_at_m) if change.dock_at_m else self.dock,
            self.box if change.box is None else change.box,
            self.cylinder if change.cylinder is None else change.cylinder,
            lamp=self.lamp if change.lamp is None else change.lamp,
            line=self.line if change.line is None else change.line,
            floor=self.floor,
        )

    def at(self, time_s: float) -> "Arena":
        return reduce(Arena.after, [c for c in self.changes if c.at_s <= time_s], self)

    def as_left_at(self, time_s: float) -> "Arena":
        """The world that a run of this length ends in: from the start, and for good."""
        past = [replace(change, at_s=0) for change in self.changes if change.at_s < time_s]
        return replace(self, change=tuple(past))

    def has(self, source: str) -> bool:
        """Whether it has this one of SOURCES. A picture may show a line."""
        return bool(
            getattr(self, source) or (source == "line" and self.floor.picture and self.floor.start)
        )

    @property
    def obstacles(self) -> tuple[Box | Cylinder, ...]:
        return (*self.box, *self.cylinder)

    def _holds(self, at_m: Point, slack_m: float) -> bool:
        return all(abs(at) < side / 2 + slack_m for at, side in zip(at_m, self.size_m, strict=True))
