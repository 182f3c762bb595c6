"""The figures of a run that has laps."""

from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from foreflex.logs.reader import Log
from foreflex.report.figures import Logs
from foreflex.report.floor import draw_floor, positions_m
from foreflex.report.html import Panel
from foreflex.report.style import GREY, RED, legend_above, new_figure, pen
from foreflex_base.arrays import Floats
from foreflex_sim.arenas.tape import Course, Places
from foreflex_sim.laps import Lap, Progress

MOVING_M_S = 0.02
SMOOTHED_S = 0.07  # or the sensors' noise would hide the steering
MOST_POINTS = 1000  # of a lap


class Driven(NamedTuple):
    """One lap, as the robot asked to drive it."""

    number: int
    start_s: float
    places: Places
    along_m: Floats
    bend_per_m: Floats
    speed_m_s: Floats
    course: Course | None


def lap_panels(logs: Logs, whole: Logs) -> list[Panel]:
    """`whole` has the same logs before they were cropped, by which the laps are numbered."""
    laps = {label: _numbered(log, whole[label]) for label, log in logs.items()}
    if not any(laps.values()):
        return []
    caption = "The first lap includes the calibration. A red cross marks a lap that lost the line."
    panels = [Panel("laps", "Lap by lap", caption, _laps(laps))]
    driven = {label: _first_and_last(log, laps[label]) for label, log in logs.items()}
    if not any(driven.values()):
        return panels
    if len(logs) == 1:
        (log,), (ends,) = logs.values(), driven.values()
        shown = [(place, f"lap {lap.number}", lap) for place, lap in enumerate(ends)]
        maps = _maps(log, ends[-1])
    else:
        shown = [
            (place, f"{label}, lap {lap.number}", lap)
            for place, (label, ends) in enumerate(driven.items())
            for lap in ends[-1:]
        ]
        maps = []
    title = "Steering and speed along the track"
    caption = (
        f"What it asked of its wheels at each place. Steering is averaged over {SMOOTHED_S} s. "
        "Learned steering comes with a bend, and a reflex comes late and overshoots."
    )
    return [*panels, Panel("along", title, caption, _along(shown)), *maps]


def _numbered(log: Log, whole: Log) -> dict[int, Lap]:
    kept = set(log.result.laps or ())
    return {number: lap for number, lap in enumerate(whole.result.laps or (), 1) if lap in kept}


def _first_and_last(log: Log, laps: dict[int, Lap]) -> list[Driven]:
    finished = [number for number, lap in laps.items() if lap.whole]
    ends = (_driven(log, n, laps[n]) for n in sorted({*finished[:1], *finished[-1:]}))
    return [lap for lap in ends if lap]


def _driven(log: Log, number: int, lap: Lap) -> Driven | None:
    """With no tape to measure by, the way along it is the way that it asked to drive."""
    during = (lap.start_s <= log.time_s) & (log.time_s < lap.start_s + lap.duration_s)
    rows = np.flatnonzero(during & (log["speed_m_s"] > MOVING_M_S))
    if len(rows) < 2:
        return None
    stride = 1 + len(rows) // MOST_POINTS
    rows = rows[::stride]
    x_m, y_m = positions_m(log)
    places, speed_m_s = x_m[rows] + 1j * y_m[rows], log["speed_m_s"][rows]
    course, along_m = None, np.cumsum(speed_m_s) * stride / log.setup.rate_hz
    if log.arena and (lines := log.arena.at(lap.start_s).line):
        progress = Progress(lines[0])
        for at, place in enumerate(places.tolist()):
            progress.follow(place)
            along_m[at] = progress.last_m
        course = progress.course
        along_m = np.unwrap(along_m, period=course.length_m)
        along_m -= course.length_m * np.floor(np.median(along_m) / course.length_m)
    reach = round(SMOOTHED_S * log.setup.rate_hz / 2)
    near = np.clip(rows[:, None] + np.arange(-reach, reach + 1), 0, len(during) - 1)
    bend_per_m = log["turn_rad_s"][near].mean(axis=1) / speed_m_s
    return Driven(number, lap.start_s, places, along_m, bend_per_m, speed_m_s, course)


def _laps(laps: dict[str, dict[int, Lap]]) -> Figure:
    figure = new_figure(height_in=4.6)
    grid = figure.subplots(3, sharex=True)
    for place, (label, numbered) in enumerate(laps.items()):
        rows = [
            (lap.duration_s if lap.whole else np.nan, lap.reflex_events, 1000 * lap.rms_error_m)
            for lap in numbered.values()
        ]
        numbers, lost = np.array([*numbered]), [lap.lost for lap in numbered.values()]
        for axes, values in zip(grid, np.reshape(rows, (-1, 3)).T, strict=True):
            axes.plot(numbers, values, marker="o", ms=3, label=label, **pen(place, len(laps)))
            axes.plot(numbers[lost], values[lost], "x", color=RED, ms=8, mew=1.8)
    for axes, name in zip(grid, ("lap time (s)", "reflex events", "error (mm RMS)"), strict=True):
        top = max(axes.dataLim.y1, 1)
        axes.set(ylabel=name, ylim=(-0.07 * top, 1.1 * top))
        axes.locator_params(integer=True, min_n_ticks=1, nbins=6)
    grid[-1].set_xlabel("lap")
    if len(laps) > 1:
        legend_above(grid[0])
    return figure


def _along(driven: list[tuple[int, str, Driven]]) -> Figure:
    """Each lap comes with the place of its colour, and its label."""
    figure = new_figure(height_in=4.6)
    steering, speed = figure.subplots(2, sharex=True)
    courses = [lap.course for *_, lap in driven]
    if (course := courses[0]) and all(
        c and np.array_equal(c.places, course.places) for c in courses
    ):
        along_m = np.linspace(0, course.length_m, 400)[3:-3]
        bends = course.curvature_per_m(along_m)
        steering.fill_between(
            along_m, bends, color=GREY, alpha=0.35, lw=0, label="the tape's bends"
        )
    for place, name, lap in driven:
        steering.plot(lap.along_m, lap.bend_per_m, color=f"C{place}", lw=0.9, label=name)
        speed.plot(lap.along_m, lap.speed_m_s, **pen(place, driven[-1][0] + 1))
    steering.set_ylabel("steering to the left (1/m)")
    speed.set(
        xlabel="way along the lap (m)", ylabel="speed (m/s)", ylim=(0, 1.1 * speed.dataLim.y1)
    )
    legend_above(steering)
    return figure


def _maps(log: Log, lap: Driven) -> list[Panel]:
    sharpest = max(float(np.percentile(np.abs(lap.bend_per_m), 98)), 1)
    shown = [("steering", "to the left (1/m)", lap.bend_per_m, "coolwarm", (-sharpest, sharpest))]
    fastest = lap.speed_m_s.max()
    if np.percentile(lap.speed_m_s, 10) < fastest:
        shown.append(("speed", "m/s", lap.speed_m_s, "viridis", (lap.speed_m_s.min(), fastest)))
    points = np.column_stack((lap.places.real, lap.places.imag))
    panels = []
    for name, unit, values, colours, limits in shown:
        figure = new_figure(height_in=3.7)
        draw_floor(axes := figure.add_subplot(), log, lap.start_s)
        steps = list(np.stack((points[:-1], points[1:]), axis=1))
        path = LineCollection(steps, array=values[1:], cmap=colours, clim=limits, lw=3.5, zorder=3)
        path.set_capstyle("round")
        axes.add_collection(path)
        ahead = points[min(len(points) // 25 + 1, len(points) - 1)]
        axes.annotate("", tuple(ahead), tuple(points[0]), arrowprops={"arrowstyle": "-|>"})
        axes.autoscale(log.arena is None)
        figure.colorbar(path, label=unit, shrink=0.8)
        title = f"Its {name} in lap {lap.number}"
        panels.append(Panel(f"{name}-map", title, "The arrow marks the lap's start.", figure))
    return panels
