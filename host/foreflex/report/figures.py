"""The figures of a report. Each takes logs, by the label that they have in its legend."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from foreflex.logs.reader import Log
from foreflex.records.means import STRETCH_S
from foreflex.records.result import Result
from foreflex.report.floor import draw_path, draw_places
from foreflex.report.style import GREEN, GREY, RED, new_figure, plot_series, with_margins
from foreflex_fw.core.task import CHARGING

Logs = Mapping[str, Log]
Window = tuple[str, Log, float, float]  # title, log, from and to in seconds
WEIGHT_LABELS = {
    "weight_flank": "side sensors",
    "weight_ahead": "centre",
    "weight_reflex": "reflex",
}
LINES = ("-", "--", ":", "-.")


def paths(windows: list[Window]) -> Figure:
    columns = min(len(windows), 4)
    rows = math.ceil(len(windows) / columns)
    figure = new_figure(3.2 * columns, 3.3 * rows)
    for place, (title, log, from_s, to_s) in enumerate(windows, 1):
        axes = figure.add_subplot(rows, columns, place)
        count = draw_path(axes, log, from_s, to_s)
        axes.set_title(f"{title}: {count} bump{'' if count == 1 else 's'}")
        axes.locator_params(nbins=5)
    figure.subplots_adjust(wspace=0.3, hspace=0.32)
    return with_margins(figure, 0.68, 0.48, 0.15, 0.3)


def places(logs: Logs) -> Figure:
    figure = new_figure(1.2 + 3.2 * len(logs), 3.2)
    for column, (label, log) in enumerate(logs.items(), 1):
        axes = figure.add_subplot(1, len(logs), column, title=label if len(logs) > 1 else "")
        figure.colorbar(draw_places(axes, log), ax=axes, label="value")
    return figure


def bumps(logs: Logs) -> Figure:
    figure, axes = _timeline("bumps so far", logs)
    for label, log in logs.items():
        at_s = np.array([0, *log.result.bumps_at_s, log.result.robot_s])
        counts = np.minimum(np.arange(len(at_s)), len(at_s) - 2)
        axes.step(at_s / 60, counts, where="post", label=f"{label}: {counts[-1]}")
    most = max(1, *(len(log.result.bumps_at_s) for log in logs.values()))
    axes.set_ylim(-0.05 * most, 1.05 * most)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=(1, 2, 5, 10)))
    _legend_above(axes)
    return figure


def attempts(logs: Logs) -> Figure:
    figure, axes = _timeline("search time (s)", logs)
    for colour, label, log in _having(logs, "mode"):
        for docked, marker in (True, "o"), (False, "x"):
            chosen = [attempt for attempt in log.result.attempts if attempt.docked == docked]
            axes.plot(
                [attempt.start_s / 60 for attempt in chosen],
                [attempt.duration_s for attempt in chosen],
                marker,
                color=colour,
                ms=4,
                label=label if docked else None,
            )
    axes.set_ylim(bottom=0)
    if len(logs) > 1:
        _legend_above(axes)
    return figure


def docking_times(results: Mapping[str, Result]) -> Figure:
    figure = new_figure()
    axes = figure.add_subplot(xlabel="time from a random start (s)", ylabel="docked (%)")
    end_s = max(30, *(a.duration_s for result in results.values() for a in result.attempts))
    for label, result in results.items():
        times_s = [0, *sorted(a.duration_s for a in result.attempts if a.docked), end_s]
        axes.step(
            times_s, [100 * result.docked_within(t) for t in times_s], where="post", label=label
        )
    axes.set(xlim=(0, end_s), ylim=(-2, 102))
    _legend_above(axes)
    return figure


def weight_signals(log: Log) -> list[str]:
    return [name for name in log.columns if name.startswith("weight_")]


def weights(logs: Logs) -> Figure:
    figure, axes = _timeline("summed weights", logs)
    alone = len(logs) == 1
    names = dict.fromkeys(name for log in logs.values() for name in weight_signals(log))
    for line, name in enumerate(names):
        word = WEIGHT_LABELS.get(name, name.removeprefix("weight_").replace("_", " "))
        having = _having(logs, name)
        if line >= 2 and not any(log[name].any() for _, _, log in having):
            continue
        dashes = "-" if alone else LINES[line % len(LINES)]
        for own_colour, _, log in having:
            colour = f"C{line}" if alone else own_colour
            plot_series(axes, log.time_s / 60, log[name], color=colour, ls=dashes)
        axes.plot([], color=f"C{line}" if alone else GREY, ls=dashes, label=word)
    for number, label in enumerate(() if alone else logs):
        axes.plot([], color=f"C{number}", label=label)
    _legend_above(axes)
    return figure


def td_error(logs: Logs) -> Figure:
    figure, axes = _timeline("TD error", logs)
    for colour, label, log in _having(logs, "td_error"):
        # The signal holds its last value between decisions; show each decision once.
        fresh = np.diff(log["td_error"], prepend=0) != 0
        plot_series(
            axes, log.time_s / 60, log["td_error"] * fresh, color=colour, lw=0.7, label=label
        )
    if len(logs) > 1:
        _legend_above(axes)
    return figure


def battery(logs: Logs) -> Figure:
    figure, axes = _timeline("battery (%)", logs)
    for colour, label, log in _having(logs, "charge"):
        plot_series(
            axes,
            log.time_s / 60,
            100 * log["charge"],
            color=colour,
            label=label if len(logs) > 1 else None,
        )
    first = _having(logs, "charge")[0][2]
    fixed = np.full(len(first.time_s), first.setup.settings["battery.hungry"])
    reserve = first.columns.get("reserve", fixed)
    plot_series(axes, first.time_s / 60, 100 * reserve, color=GREY, ls=":", label="hungry")
    if len(logs) == 1:
        edges_min = first.time_s[np.diff(first["mode"] == CHARGING, prepend=False)] / 60
        ends_min = np.append(edges_min[1::2], first.result.robot_s / 60)
        spans = [(start, end - start) for start, end in zip(edges_min[::2], ends_min, strict=False)]
        axes.broken_barh(spans, (0, 102), color=GREEN, alpha=0.2, lw=0, label="charging")
        flat_min = first.time_s[np.diff(first["flat_batteries"], prepend=0) > 0] / 60
        if len(flat_min):
            axes.plot(flat_min, 0 * flat_min, "x", color=RED, clip_on=False, label="flat")
    axes.set_ylim(0, 102)
    _legend_above(axes)
    return figure


def signal(logs: Logs, name: str) -> Figure:
    unit = _having(logs, name)[0][2].units[name]
    figure, axes = _timeline(f"{name} ({unit})" if unit else name, logs)
    for colour, label, log in _having(logs, name):
        plot_series(axes, log.time_s / 60, log[name], color=colour, lw=0.8, label=label)
    if len(logs) > 1:
        _legend_above(axes)
    return figure


def mean(logs: Logs, name: str) -> Figure:
    figure, axes = _timeline(name, logs)
    for colour, label, log in _having(logs, name):
        if kept := log.result.means.get(name):
            edges_s = np.minimum(STRETCH_S * np.arange(len(kept.sums) + 1), log.result.robot_s)
            means = np.divide(kept.sums, np.where(kept.counts, kept.counts, np.nan))
            axes.stairs(means, edges_s / 60, baseline=None, color=colour, lw=1.5, label=label)
    if len(logs) > 1:
        _legend_above(axes)
    return figure


def _having(logs: Logs, signal: str) -> list[tuple[str, str, Log]]:
    """Colour, label and log of those with this signal. A log has one colour in every figure."""
    numbered = enumerate(logs.items())
    return [(f"C{n}", label, log) for n, (label, log) in numbered if signal in log.columns]


def _timeline(label: str, logs: Logs) -> tuple[Figure, Axes]:
    """Axes over the longest run. For a lone run, a dotted line marks each change made in it."""
    figure = new_figure()
    axes = figure.add_subplot(xlabel="robot time (min)", ylabel=label)
    end_min = max(log.result.robot_s for log in logs.values()) / 60
    axes.set_xlim(-0.02 * end_min, 1.02 * end_min)
    axes.locator_params("x", nbins=6)
    if len(logs) == 1:
        with_margins(figure, 0.72, 0.48, 0.12, 0.28)
        (log,) = logs.values()
        at_s = [change.tick / log.setup.rate_hz for change in log.changes]
        at_s += [change.at_s for change in log.setup.arena.change] if log.setup.arena else []
        if at_s:
            across = axes.get_xaxis_transform()
            axes.vlines(np.divide(at_s, 60), 0, 1, GREY, ":", lw=0.7, transform=across)
    return figure, axes


def _legend_above(axes: Axes) -> None:
    longest = max(map(len, axes.get_legend_handles_labels()[1]))
    columns = max(1, 52 // (longest + 7))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0)
