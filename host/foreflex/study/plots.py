"""A comparison's figures. They grow downwards with its size, so that their text stays legible."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foreflex.report.html import Panel
from foreflex.report.style import COLOURS, DASHES, GREY, new_figure
from foreflex.study.comparison import Comparison, Condition
from foreflex.study.measures import Curve, Measure

PALETTE = (GREY, *COLOURS, "#000000")
WIDEST_IN = 10.5
LETTER_IN = 0.072
LINE_IN = 0.19
LABEL_LETTERS = 60  # a longer label takes more lines
MEASURE_IN = 1.9


def panels(comparison: Comparison) -> list[Panel]:
    return [
        Panel(
            "curves",
            "Learning curves",
            "All seeds pooled, with 95% intervals. An attempt counts when it ends.",
            _curves(comparison),
        ),
        Panel(
            "summary",
            "Seed by seed",
            "A faint dot for each seed, over their pooled figure and its 95% interval.",
            _summary(comparison),
        ),
    ]


def _labels(comparison: Comparison) -> tuple[list[str], float, float]:
    """Those of one arena's conditions, and the width and height that any of them needs."""
    conditions = next(iter(comparison.arenas.values()))
    wrapped = [textwrap.wrap(condition.label, LABEL_LETTERS) for condition in conditions]
    letters = max(len(line) for lines in wrapped for line in lines)
    return list(map("\n".join, wrapped)), LETTER_IN * letters, LINE_IN * max(map(len, wrapped))


def _curves(comparison: Comparison) -> Figure:
    curves, arenas = comparison.curves, comparison.arenas
    labels, label_in, line_in = _labels(comparison)
    key_in = label_in + 0.75
    width_in = min(max(4.2 * len(curves), 6.4, key_in * min(len(labels), 2)), WIDEST_IN)
    columns = max(1, int(width_in / key_in))
    legend_in = line_in * math.ceil(len(labels) / columns) + 0.2
    figure = new_figure(width_in, 2.7 * len(arenas) + legend_in, "constrained")
    grid = figure.subplots(len(arenas), len(curves), squeeze=False)
    for row, (arena, conditions) in zip(grid, arenas.items(), strict=True):
        row[0].set_title(f"Arena: {arena}", loc="left")
        for axes, curve in zip(row, curves, strict=True):
            _draw_curves(axes, comparison, conditions, curve)
    figure.legend(grid[0, 0].lines, labels, loc="outside upper left", ncols=columns)
    return figure


def _draw_curves(
    axes: Axes, comparison: Comparison, conditions: list[Condition], curve: Curve
) -> None:
    minutes = np.mean(comparison.bins_s, axis=1) / 60
    for n, condition in enumerate(conditions):
        value, low, high = np.transpose(comparison.curve(condition, curve))
        known = ~np.isnan(value)
        colour, dashes = PALETTE[n % len(PALETTE)], DASHES[n // len(PALETTE) % len(DASHES)]
        size = 2 - n / max(len(conditions) - 1, 1)  # ever thinner, so that equal curves all show
        axes.plot(
            minutes[known],
            value[known],
            color=colour,
            ls=dashes,
            lw=size,
            marker=".",
            ms=4 * size - 1,
        )
        axes.fill_between(
            minutes[known], low[known], high[known], color=colour, alpha=0.15, linewidth=0
        )
    axes.set(xlabel="Robot minutes", ylabel=curve.label, xlim=(0, comparison.minutes))
    if axes.dataLim.y0 >= 0:
        top = axes.dataLim.y1 if axes.dataLim.y1 > 0 else 1
        axes.set_ylim(-0.05 * top, 1.05 * top)


def _summary(comparison: Comparison) -> Figure:
    measures, arenas = comparison.measures, comparison.arenas
    labels, label_in, line_in = _labels(comparison)
    bands = math.ceil(len(measures) / int((WIDEST_IN - label_in) / MEASURE_IN))
    columns, rows = math.ceil(len(measures) / bands), bands * len(arenas)
    height_in = rows * ((line_in + 0.05) * len(labels) + 0.85)
    figure = new_figure(0.3 + label_in + MEASURE_IN * columns, height_in, "constrained")
    grid = figure.subplots(rows, columns, squeeze=False, sharey="row")
    for row in grid:
        row[0].set_yticks(range(len(labels)), labels)
        row[0].set_ylim(len(labels) - 0.5, -0.6)
    for plots, (arena, conditions) in zip(
        grid.reshape(len(arenas), -1), arenas.items(), strict=True
    ):
        plots[0].set_title(f"Arena: {arena}", loc="left")
        for axes, measure in zip(plots, measures, strict=False):
            _draw_seeds(axes, comparison, conditions, measure)
        for axes in plots[len(measures) :]:
            axes.set_visible(False)
    return figure


def _draw_seeds(
    axes: Axes, comparison: Comparison, conditions: list[Condition], measure: Measure
) -> None:
    for n, condition in enumerate(conditions):
        colour = PALETTE[n % len(PALETTE)]
        seeds = [a / b for a, b in map(measure.of, comparison.outcomes[condition]) if b]
        axes.plot(seeds, [n - 0.25] * len(seeds), ".", color=colour, alpha=0.35, markersize=3)
        value, low, high = comparison.estimate(condition, measure)
        axes.plot([low, value, high], [n] * 3, "-o", color=colour, markevery=[1], markersize=4)
    axes.set_xlabel(textwrap.fill(measure.label, 24))
    axes.locator_params(axis="x", nbins=3)
