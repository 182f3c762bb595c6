"""A comparison's figures, with a row for each arena."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foreflex.report.html import Panel
from foreflex.report.style import COLOURS, GREY, new_figure
from foreflex.study.comparison import Comparison, Condition
from foreflex.study.measures import Curve, Measure

PALETTE = (GREY, *COLOURS, "#000000")
DASHES = ("-", "--", ":", "-.")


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


def _curves(comparison: Comparison) -> Figure:
    curves, arenas = comparison.curves, comparison.arenas
    lines = len(next(iter(arenas.values())))
    size_in = max(3.1 * len(curves), 4.4) + 2, max(2.6 * len(arenas), 0.2 * lines + 0.4)
    figure = new_figure(*size_in, "constrained")
    grid = figure.subplots(len(arenas), len(curves), squeeze=False)
    for row, (arena, conditions) in zip(grid, arenas.items(), strict=True):
        row[0].set_title(f"Arena: {arena}", loc="left")
        for axes, curve in zip(row, curves, strict=True):
            _draw_curves(axes, comparison, conditions, curve)
    labels = [condition.label for condition in conditions]
    figure.legend(grid[0, 0].lines, labels, loc="outside right upper")
    return figure


def _draw_curves(
    axes: Axes, comparison: Comparison, conditions: list[Condition], curve: Curve
) -> None:
    minutes = np.mean(comparison.bins_s, axis=1) / 60
    for n, condition in enumerate(conditions):
        value, low, high = np.transpose(comparison.curve(condition, curve))
        known = ~np.isnan(value)
        colour, dashes = PALETTE[n % len(PALETTE)], DASHES[n // len(PALETTE) % len(DASHES)]
        axes.plot(minutes[known], value[known], dashes, color=colour, marker=".", markersize=3)
        axes.fill_between(
            minutes[known], low[known], high[known], color=colour, alpha=0.15, linewidth=0
        )
    axes.set(xlabel="Robot minutes", ylabel=curve.label, xlim=(0, comparison.minutes))
    if axes.dataLim.y0 >= 0:
        axes.set_ylim(bottom=0)


def _summary(comparison: Comparison) -> Figure:
    measures, arenas = comparison.measures, comparison.arenas
    height_in = 0.28 * len(comparison.outcomes) + 0.8 * len(arenas)
    figure = new_figure(1.5 + 2 * len(measures), height_in, "constrained")
    grid = figure.subplots(len(arenas), len(measures), squeeze=False, sharey="row")
    for row, (arena, conditions) in zip(grid, arenas.items(), strict=True):
        row[0].set_title(f"Arena: {arena}", loc="left")
        row[0].set_yticks(range(len(conditions)), [condition.label for condition in conditions])
        row[0].set_ylim(len(conditions) - 0.5, -0.6)
        for axes, measure in zip(row, measures, strict=True):
            _draw_seeds(axes, comparison, conditions, measure)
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
    axes.set_xlabel(measure.label)
    axes.locator_params(axis="x", nbins=4)
