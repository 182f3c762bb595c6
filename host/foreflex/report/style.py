"""How every figure looks, and how it becomes a file."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler

from foreflex_base.arrays import Floats
from foreflex_base.outputs import MARK, check_target, replacing

UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # one figure, one content
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9")
BLUE, RED, GREEN, ORANGE = COLOURS[:4]
GREY = "#8a8f98"
INK = "#1c1e21"
DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (2, 4)), (0, (8, 5)))
MOST_POINTS = 2000
# For names in scripts that matplotlib's own font lacks: the usual ones of Linux, Windows and macOS.
WIDE_FONTS = {"Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"}

STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # spares measuring all else to place it
    "font.family": ["sans-serif", *sorted(WIDE_FONTS & set(get_font_names()))],
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "foreflex",
    "text.parse_math": False,  # a file's name may hold dollar signs
}


_styling = threading.RLock()  # matplotlib has one set of settings for all threads


class NotebookFigure(Figure):
    """A notebook shows a plain `Figure` as text until pyplot has drawn something."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        with styled():
            self.savefig(picture, format="png")
        return picture.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    """Make and save figures inside this."""
    with _styling, mpl.rc_context(STYLE), warnings.catch_warnings():
        # A page keeps its text as text, and the browser has the fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", r"Glyph \d+ |Matplotlib currently does not support ")
        yield


def new_figure(
    width_in: float = 4.6, height_in: float = 2.9, layout: Literal["tight", "constrained"] = "tight"
) -> Figure:
    return NotebookFigure(figsize=(width_in, height_in), layout=layout)


def with_margins(figure: Figure, *margins_in: float) -> Figure:
    """Set the left, bottom, right and top margins. A layout by measure draws it all twice."""
    width_in, height_in = figure.get_size_inches()
    left, bottom, right, top = np.divide(margins_in, (width_in, height_in) * 2)
    figure.set_layout_engine(None)
    figure.subplots_adjust(left, bottom, 1 - right, 1 - top)
    return figure


def pen(place: int, count: int) -> dict[str, Any]:
    """For one of `count` lines. Each is thinner than the last, so that equal lines all show."""
    width = 1.1 + 1.1 * (count - 1 - place) / max(count - 1, 1)
    return {"color": f"C{place}", "ls": DASHES[place % len(DASHES)], "lw": width}


def legend_above(axes: Axes, keys: Sequence[Artist] = ()) -> None:
    """Of these `keys`, or else of all that has a label. It has as many columns as fit."""
    keys = keys or axes.get_legend_handles_labels()[0]
    longest = max(len(str(key.get_label())) for key in keys)
    columns = max(1, 58 // (longest + 7))
    axes.legend(
        handles=keys,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        borderaxespad=0,
        columnspacing=1.2,
    )


def save_picture(figure: Figure, path: Path, **options: Any) -> None:
    """As PNG, PDF or SVG, by the suffix. Only a picture of our own is ever replaced."""
    check_target(path, path.suffix.lower())
    metadata = {"Creator": MARK, **UNDATED.get(path.suffix.lower()[1:], {})}
    with replacing(path) as scratch:
        figure.savefig(scratch, metadata=metadata, **options)


def as_svg(figure: Figure) -> str:
    """The figure as an element to put in a page."""
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def plot_series(axes: Axes, x: Floats, y: Floats, **style: Any) -> None:
    """A line of any length. A long one is thinned to its local extremes, so spikes stay."""
    stretch = 2 * len(y) // MOST_POINTS
    if stretch > 2:
        count = len(y) // stretch
        parts = y[: count * stretch].reshape(count, stretch)
        lowest = np.nan_to_num(parts, nan=np.inf).argmin(axis=1)
        extremes = np.column_stack((lowest, np.nan_to_num(parts, nan=-np.inf).argmax(axis=1)))
        kept = np.append(np.sort(extremes) + stretch * np.arange(count)[:, None], len(y) - 1)
        x, y = x[kept], y[kept]
    axes.plot(x, y, **style)
