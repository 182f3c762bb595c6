"""A run's laps on a line, from where the sensor row truly was."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

from foreflex_base.arrays import Floats
from foreflex_sim.arenas.arena import Line
from foreflex_sim.arenas.tape import Course, Places

LOST_M = 0.06
END_M = 0.01  # an open line is done this close to its end
FIRES, RESTS = 0.3, 0.1  # a reflex event begins above the one, once it has been below the other


class Lap(msgspec.Struct, frozen=True):
    """The first includes the calibration. An unfinished one is listed only if it was lost."""

    start_s: float
    duration_s: float
    reflex_events: int
    rms_error_m: float
    lost: bool
    whole: bool = True


class Progress:
    """Follows a point along a course. It keeps to its own stretch through a crossing."""

    def __init__(self, line: Line) -> None:
        self.course = course = Course(line)
        self.starts: list[complex] = course.places[:-1].tolist()
        self.steps: list[complex] = np.diff(course.places).tolist()
        self.along_m: list[float] = course.along_m.tolist()
        self.stretch = -1
        self.last_m = self.driven_m = 0.0

    def follow(self, place: complex) -> tuple[float, bool]:
        """How far `place` is from the line, and whether it has just finished a lap."""
        count, closed, length_m = len(self.steps), self.course.closed, self.course.length_m
        first, at = self.stretch < 0, max(self.stretch, 0)
        off_m, along_m = self._nearest(at, place)
        for way in 1, -1:
            while closed or 0 <= at + way < count:
                other = self._nearest((at + way) % count, place)
                if other[0] >= off_m:
                    break
                at, (off_m, along_m) = (at + way) % count, other
        if off_m > LOST_M:
            at = self._nearest_stretch(place)
            off_m, along_m = self._nearest(at, place)
        self.stretch, moved_m, self.last_m = at, along_m - self.last_m, along_m
        if not closed:
            done = along_m > length_m - END_M and self.driven_m < length_m / 2
            self.driven_m = length_m if done else min(self.driven_m, along_m + END_M)
            return off_m, done and not first
        self.driven_m += math.remainder(moved_m, length_m)
        if done := abs(self.driven_m) >= length_m:
            self.driven_m -= math.copysign(length_m, self.driven_m)
        return off_m, done

    def _nearest(self, at: int, place: complex) -> tuple[float, float]:
        start, step = self.starts[at], self.steps[at]
        share = ((place - start) / step).real
        share = 0 if share < 0 else 1 if share > 1 else share
        return abs(start + share * step - place), self.along_m[at] + share * abs(step)

    def _nearest_stretch(self, place: complex) -> int:
        starts, steps = self.course.places[:-1], np.diff(self.course.places)
        shares = np.clip(((place - starts) / steps).real, 0, 1)
        return int(np.abs(starts + shares * steps - place).argmin())


class LapScore:
    def __init__(self, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self.done: list[Lap] = []
        self.line: Line | None = None
        self.progress: Progress | None = None
        self.firing = False
        self._begin(0)

    @property
    def laps(self) -> list[Lap]:
        return [*self.done, self._lap(whole=False)] if self.lost else list(self.done)

    def add(self, ticks: NDArray[np.int64], row: Places, reflex: Floats, line: Line | None) -> None:
        """From truth: `row` is where the middle of the sensor row was."""
        if line != self.line:
            self.line, self.progress = line, Progress(line) if line else None
        if self.progress:
            off_m, ends = np.array([self.progress.follow(place) for place in row.tolist()]).T
            self.add_measured(ticks, off_m, off_m > LOST_M, reflex, ends > 0)
        else:
            self.lost, self.last_tick = True, int(ticks[-1])

    def add_measured(
        self,
        ticks: NDArray[np.int64],
        off_m: Floats,
        lost: NDArray[np.bool_],
        reflex: Floats,
        ends: NDArray[np.bool_],
    ) -> None:
        columns = ticks, off_m, lost, np.abs(reflex), ends
        for tick, error_m, gone, size, end in zip(*(c.tolist() for c in columns), strict=True):
            self.last_tick = tick
            if end:
                self.done.append(self._lap(whole=True))
                self._begin(tick)
            self.squares_m2 += error_m * error_m
            self.count += 1
            self.lost |= gone
            self.events += size > FIRES and not self.firing
            self.firing = size > (RESTS if self.firing else FIRES)

    def _begin(self, tick: int) -> None:
        self.first_tick = self.last_tick = tick
        self.squares_m2, self.count, self.events, self.lost = 0.0, 0, 0, False

    def _lap(self, whole: bool) -> Lap:
        start_s, ticks = self.first_tick / self.rate_hz, self.last_tick - self.first_tick
        rms_m = round(math.sqrt(self.squares_m2 / max(self.count, 1)), 5)
        return Lap(start_s, ticks / self.rate_hz, self.events, rms_m, self.lost, whole)
