"""A track as a PDF: a plan to tape it from, and sheets to print it on at full size."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from foreflex.report.floor import Tape
from foreflex.report.style import BLUE, GREY, RED, UNDATED, styled
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import MARK, check_target, replacing
from foreflex_base.words import counted
from foreflex_sim.arenas.arena import Line
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.arenas.tape import Course, Places, Strip, strips

PAPERS_M = {"a4": 0.210 + 0.297j, "a3": 0.297 + 0.420j, "letter": 0.2159 + 0.2794j}
INCH_M = 0.0254
MARGIN_M = 0.012  # which most printers cannot reach
CLEAR_M = 0.07  # of paper beside the tape, so that no floor sensor sees the paper's edge
STRAY_M = 0.004  # of the tape from the straight way between two numbered points
MOST_SHEETS = 200
MOST_POINTS = 1500
ROWS, COLUMNS = 50, 3  # of points on a page


def write_track(
    arena: str | Path = "track", out: str | Path = "track.pdf", seed: int = 1, paper: str = "a4"
) -> Path:
    """Write an arena's tape as a PDF. A track of over MOST_SHEETS gets only the plan and points."""
    if paper.lower() not in PAPERS_M:
        raise ForeflexError(unknown("paper", paper, PAPERS_M))
    check_target(path := Path(out), ".pdf")
    lines = load_arena(arena, seed).line
    if not lines:
        raise ForeflexError(f"{arena}: has no tape; give `track`, or a file with a [[line]] table")
    track = Track(lines, PAPERS_M[paper.lower()])
    if (count := sum(map(len, track.points))) > MOST_POINTS:
        raise ForeflexError(f"{arena}: needs {count} points to tape; keep to {MOST_POINTS}")
    metadata = {"Creator": MARK, **UNDATED["pdf"]}
    with (
        styled(),
        mpl.rc_context({"path.simplify": False}),  # which drops tape whose middle is off the page
        replacing(path) as scratch,
        PdfPages(scratch, metadata=metadata) as pages,
    ):
        for page in track.pages():
            pages.savefig(page)
    return path


def waypoints(places: Places) -> Places:
    """Enough of them that the rest lie within STRAY_M of the straight ways between."""
    kept = [0]
    for end in range(2, len(places)):
        start, passed = places[kept[-1]], places[kept[-1] + 1 : end]
        step = places[end] - start
        shares = np.clip(((passed - start) / (step or 1)).real, 0, 1)
        if np.abs(start + shares * step - passed).max() > STRAY_M:
            kept.append(end - 1)
    return np.asarray(places[[*kept, -1]])


class Track:
    """All places are measured from the bottom left corner of the sheets."""

    def __init__(self, lines: tuple[Line, ...], paper_m: complex) -> None:
        laid = [strip for line in lines for strip in strips(line)]
        every = np.concatenate([strip.places for strip in laid])
        clear_m = CLEAR_M + max(strip.width_m for strip in laid) / 2
        corner = complex(every.real.min() - clear_m, every.imag.min() - clear_m)
        self.size_m = complex(every.real.max() + clear_m, every.imag.max() + clear_m) - corner
        self.strips = [Strip(s.places - corner, s.width_m, s.darkness) for s in laid]
        self.points = [waypoints(strip.places) for strip in self.strips]
        self.course, self.corner = Course(lines[0]), corner
        self.paper_m, self.frame_m = paper_m, paper_m - 2 * MARGIN_M * (1 + 1j)
        self.sheets = self._sheets(clear_m)

    def _sheets(self, clear_m: float) -> list[tuple[int, int]]:
        """The column and row of each that comes within `clear_m` of the middle of any tape."""
        found: set[tuple[int, int]] = set()
        for strip in self.strips:
            along_m = np.append(0, np.cumsum(np.abs(np.diff(strip.places))))
            places = np.interp(np.arange(0, along_m[-1] + 0.01, 0.01), along_m, strip.places)
            for x_m, y_m in product((-0.999 * clear_m, 0.999 * clear_m), repeat=2):
                columns = ((places.real + x_m) // self.frame_m.real).astype(int).tolist()
                rows = ((places.imag + y_m) // self.frame_m.imag).astype(int).tolist()
                found.update(zip(columns, rows, strict=True))
        return sorted(found) if len(found) <= MOST_SHEETS else []

    def pages(self) -> Iterator[Figure]:
        yield self._plan()
        rows = [
            f"{100 * place.real:6.1f} {100 * place.imag:6.1f}" + "  cut" * (at == len(points))
            for points in self.points
            for at, place in enumerate(points, 1)
        ]
        rows = [f"{number:4} {row}" for number, row in enumerate(rows, 1)]
        for first in range(0, len(rows), ROWS * COLUMNS):
            yield self._table(rows[first : first + ROWS * COLUMNS])
        for column, row in self.sheets:
            yield self.sheet(column, row)

    def _page(self, *paragraphs: str) -> Figure:
        figure = Figure(figsize=(self.paper_m.real / INCH_M, self.paper_m.imag / INCH_M))
        figure.text(0.08, 0.95, "\n".join(paragraphs), va="top", linespacing=1.6)
        return figure

    def _lay(self, axes: Axes, colour: str) -> None:
        for strip in self.strips:
            axes.add_line(Tape(strip, colour))

    def _plan(self) -> Figure:
        printing = (
            f"To print it: print the last {counted(len(self.sheets), 'page')} at 100%, cut along "
            "their frames, and lay them out as named here."
            if self.sheets
            else f"It would take over {MOST_SHEETS} sheets, so it is not laid out for printing."
        )
        figure = self._page(
            f"A line of {self.course.length_m:.2f} m in tape of {1000 * self.strips[0].width_m:g} "
            f"mm, on a floor of {100 * self.size_m.real:.0f} by {100 * self.size_m.imag:.0f} cm. "
            "The robot starts at the arrow.",
            "To tape it: mark the numbered points, which the next page lists, and join them in "
            "smooth curves.",
            printing,
        )
        axes = figure.add_axes((0.1, 0.06, 0.83, 0.8), xlabel="x (cm)", ylabel="y (cm)", anchor="N")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(lambda at_m, _: f"{100 * at_m:.0f}")
        self._lay(axes, "0.7")
        for column, row in self.sheets:
            at_m = column * self.frame_m.real, row * self.frame_m.imag
            size_m = self.frame_m.real, self.frame_m.imag
            axes.add_patch(Rectangle(at_m, *size_m, fill=False, color=BLUE, lw=0.3))
            axes.text(*at_m, f" {_name(column, row)}", color=BLUE, size=6, va="bottom")
        points = np.concatenate(self.points)
        axes.plot(points.real, points.imag, ".", color="black", ms=3)
        for number, place in enumerate(points, 1):
            if number == 1 or (number % 5 == 0 and place not in points[: number - 1]):
                where = place.real, place.imag
                axes.annotate(str(number), where, (3, 3), textcoords="offset points", size=8)
        x_m, y_m, heading_rad = self.course.start
        start = complex(x_m, y_m) - self.corner
        ahead = start + 0.15 * np.exp(1j * heading_rad)
        arrow = {"arrowstyle": "-|>", "color": RED, "lw": 1.5}
        axes.annotate("", (ahead.real, ahead.imag), (start.real, start.imag), arrowprops=arrow)
        right_m = math.ceil(self.size_m.real / self.frame_m.real) * self.frame_m.real
        top_m = math.ceil(self.size_m.imag / self.frame_m.imag) * self.frame_m.imag
        axes.set(xlim=(0, right_m), ylim=(0, top_m), aspect="equal")
        return figure

    def _table(self, rows: list[str]) -> Figure:
        figure = self._page(
            "The middle of the tape, in cm from the plan's bottom left corner.",
            'After a point marked "cut", a new piece of tape begins.',
        )
        for column, first in enumerate(range(0, len(rows), ROWS)):
            text = "\n".join(["   #      x      y", *rows[first : first + ROWS]])
            figure.text(0.06 + 0.3 * column, 0.89, text, va="top", family="monospace")
        return figure

    def sheet(self, column: int, row: int) -> Figure:
        figure, frame_m = self._page(), self.frame_m
        left, bottom = MARGIN_M / self.paper_m.real, MARGIN_M / self.paper_m.imag
        axes = figure.add_axes((left, bottom, 1 - 2 * left, 1 - 2 * bottom), xticks=[], yticks=[])
        self._lay(axes, "black")
        axes.set_xlim(column * frame_m.real, (column + 1) * frame_m.real)
        axes.set_ylim(row * frame_m.imag, (row + 1) * frame_m.imag)
        axes.spines[:].set(visible=True, color=GREY, linewidth=0.3)
        size = f"{1000 * frame_m.real:.0f} by {1000 * frame_m.imag:.0f} mm"
        axes.set_title(f"{_name(column, row)}, top. At 100% the frame is {size}.", size=8, pad=3)
        return figure


def _name(column: int, row: int) -> str:
    return f"{column + 1}-{row + 1}"
