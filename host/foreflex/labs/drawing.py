"""A lab's panels as one figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from foreflex.labs.lab import Panel
from foreflex.report.style import GREY, new_figure, styled

DASHES = ("-", "--", "-.", ":")  # for print, and for lines that coincide
FEW_POINTS = 25


def draw(panels: list[Panel]) -> Figure:
    """Up to three panels in a row. Beyond that, the last three make a second row."""
    rows = [panels[:-3], panels[-3:]] if len(panels) > 3 else [panels]
    width_in = max(sum(3.7 + 2.5 * panel.wide for panel in row) for row in rows)
    with styled():
        figure = new_figure(width_in, 3.5 * len(rows), "constrained")
        grid = figure.add_gridspec(len(rows))
        for n, row in enumerate(rows):
            columns = grid[n].subgridspec(1, len(row), width_ratios=[3 + p.wide for p in row])
            for column, panel in enumerate(row):
                axes = figure.add_subplot(columns[column])
                axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
                if panel.draw:
                    panel.draw(axes)
                else:
                    _draw_lines(axes, panel)
    return figure


def _draw_lines(axes: Axes, panel: Panel) -> None:
    for n, (label, (x, y)) in enumerate(panel.lines.items()):
        marker = "o" if 2 < np.size(x) <= FEW_POINTS else ""
        axes.plot(x, y, label=label, ls=DASHES[n % len(DASHES)], marker=marker, ms=3)
    for label, at in panel.marks.items():
        axes.axvline(at, color=GREY, lw=0.6, zorder=0)
        place = axes.get_xaxis_transform()
        words = {"color": GREY, "rotation": 90, "ha": "right", "va": "center"}
        axes.text(at, panel.marks_height, label, words, transform=place)
    for name in panel.log:
        if any(np.isfinite(y).any() for _, y in panel.lines.values()):
            axes.set(**{f"{name}scale": "log"})
            axis = getattr(axes, f"{name}axis")
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(FormatStrFormatter("%g"))
            axis.set_minor_formatter(NullFormatter())
    if "x" not in panel.log:
        axes.locator_params("x", integer=True, nbins=6)
    else:  # also where no line has a point
        every_x = np.concatenate([x for x, _ in panel.lines.values()])
        axes.set_xlim(every_x.min() / 1.2, every_x.max() * 1.2)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
    if len(panel.lines) > 1:
        columns = 2 if len(panel.lines) == 4 else 3
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=columns, columnspacing=1)
