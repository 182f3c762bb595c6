"""The figures of a report. Each takes logs, by the label that they have in its legend."""

import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from foreflex.logs.reader import Log
from foreflex.records.means import STRETCH_S
from foreflex.records.result import Result
from foreflex.report.floor import draw_floor, draw_path, draw_places
from foreflex.report.style import (
    DASHES,
    GREEN,
    GREY,
    RED,
    legend_above,
    new_figure,
    pen,
    plot_series,
    with_margins,
)
from foreflex.report.window import layouts_s, start_s
from foreflex_base.words import counted
from foreflex_fw.core.board import RANGE_NOTHING
from foreflex_fw.core.task import CHARGING

Logs = Mapping[str, Log]
Window = tuple[str, Log, float, float]  # label, log, from and to in seconds
WEIGHT_LABELS = {
    "weight_flank": "side sensors",
    "weight_ahead": "centre",
    "weight_reflex": "reflex",
}
MOST_LAYOUTS = 3  # of one window; the longest are drawn
IN_SECONDS_S = 180  # a longer axis of time is in minutes


def paths(windows: list[Window]) -> Figure:
    """A window in which the arena changed is drawn once for each layout."""
    drawn = [
        (label, log, *span_s)
        for label, log, from_s, to_s in windows
        for span_s in sorted(
            sorted(layouts_s(log, from_s, to_s), key=lambda s: s[0] - s[1])[:MOST_LAYOUTS]
        )
    ]
    rows = math.ceil(len(drawn) / 4)
    columns = math.ceil(len(drawn) / rows)
    labels = [textwrap.wrap(label, 34) for label, *_ in drawn]
    title_in = 0.3 + 0.17 * max(map(len, labels))
    figure = new_figure(3.2 * columns, (3 + title_in) * rows)
    for place, (_, log, from_s, to_s) in enumerate(drawn):
        axes = figure.add_subplot(rows, columns, place + 1)
        count = draw_path(axes, log, from_s, to_s)
        told = f"{round(from_s, 1):g} to {round(to_s, 1):g} s: {counted(count, 'bump')}"
        axes.set_title("\n".join([*labels[place], told]))
        axes.locator_params(nbins=5)
    figure.subplots_adjust(wspace=0.3, hspace=(0.55 + title_in) / 2.45)
    return with_margins(figure, 0.75, 0.48, 0.15, title_in)


def floor(log: Log) -> Figure:
    figure = new_figure(height_in=3.7)
    draw_floor(figure.add_subplot(), log, log.result.robot_s)
    return figure


def places(logs: Logs) -> Figure:
    columns, rows = min(len(logs), 3), math.ceil(len(logs) / 3)
    figure = new_figure(1.2 + 3.2 * columns, 3.2 * rows)
    for column, (label, log) in enumerate(logs.items(), 1):
        axes = figure.add_subplot(
            rows, columns, column, title=textwrap.fill(label, 34) if len(logs) > 1 else ""
        )
        figure.colorbar(draw_places(axes, log), ax=axes, label="value")
    return figure


def bumps(logs: Logs) -> Figure:
    figure, axes = _timeline("bumps so far", logs)
    for line, label, log in _having(logs, "tick"):
        at_s = np.array([start_s(log), *log.result.bumps_at_s, log.result.robot_s])
        counts = np.minimum(np.arange(len(at_s)), len(at_s) - 2)
        axes.step(at_s, counts, where="post", label=f"{label}: {counts[-1]}", **line)
    most = max(1, *(len(log.result.bumps_at_s) for log in logs.values()))
    axes.set_ylim(-0.05 * most, 1.05 * most)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=(1, 2, 5, 10)))
    legend_above(axes)
    return figure


def attempts(logs: Logs) -> Figure:
    figure, axes = _timeline("search time (s)", logs)
    for line, label, log in _having(logs, "mode"):
        for docked, marker in (True, "o"), (False, "x"):
            chosen = [attempt for attempt in log.result.attempts if attempt.docked == docked]
            axes.plot(
                [attempt.start_s for attempt in chosen],
                [attempt.duration_s for attempt in chosen],
                marker,
                color=line["color"],
                ms=3.6 * line["lw"],
                label=label if docked else None,
            )
    axes.set_ylim(bottom=0)
    if len(logs) > 1:
        legend_above(axes)
    return figure


def docking_times(results: Mapping[str, Result]) -> Figure:
    figure = new_figure()
    axes = figure.add_subplot(xlabel="time from a random start (s)", ylabel="docked (%)")
    end_s = max(30, *(a.duration_s for result in results.values() for a in result.attempts))
    for place, (label, result) in enumerate(results.items()):
        times_s = [0, *sorted(a.duration_s for a in result.attempts if a.docked), end_s]
        shares = [100 * result.docked_within(t) for t in times_s]
        axes.step(times_s, shares, where="post", label=label, **pen(place, len(results)))
    axes.set(xlim=(0, end_s), ylim=(-2, 102))
    legend_above(axes)
    return figure


def weight_signals(log: Log) -> list[str]:
    return [name for name in log.columns if name.startswith("weight_")]


def weights(logs: Logs) -> Figure:
    """A lone run's share one plot. Several runs get a plot for each weight."""
    every = dict.fromkeys(name for log in logs.values() for name in weight_signals(log))
    words = {
        name: WEIGHT_LABELS.get(name, name.removeprefix("weight_").replace("_", " "))
        for at, name in enumerate(every)
        if at < 2 or any(log[name].any() for _, _, log in _having(logs, name))
    }
    if len(logs) == 1:
        figure, axes = _timeline("summed weights", logs)
        (log,) = logs.values()
        for at, (name, word) in enumerate(words.items()):
            line = {"color": f"C{at}", "ls": DASHES[at // len(DASHES) % len(DASHES)]}
            plot_series(axes, log.time_s, log[name], label=word, **line)
        legend_above(axes)
        rows = math.ceil(len(words) / 3)
        figure.set_figheight(2.7 + 0.2 * rows)
        return with_margins(figure, 0.72, 0.48, 0.12, 0.1 + 0.2 * rows)
    rows = math.ceil(len(words) / 4)
    columns = math.ceil(len(words) / rows)
    figure = new_figure(max(4.6, 2.6 * columns), 2 * rows + 0.2 * len(logs) + 0.3, "constrained")
    for place, (name, word) in enumerate(words.items(), 1):
        axes = figure.add_subplot(
            rows, columns, place, title=word, sharey=next(iter(figure.axes), None)
        )
        _time_axis(axes, logs)
        for line, _, log in _having(logs, name):
            plot_series(axes, log.time_s, log[name], **line)
    keys = [Line2D([], [], label=label, **line) for line, label, _ in _having(logs, "tick")]
    figure.supylabel("summed weights", size="medium")
    figure.legend(handles=keys, loc="outside upper left")
    return figure


def td_error(logs: Logs) -> Figure:
    figure, axes = _timeline("TD error", logs)
    for line, label, log in _having(logs, "td_error"):
        # The signal holds its last value between decisions; show each decision once.
        fresh = np.diff(log["td_error"], prepend=0) != 0
        plot_series(axes, log.time_s, log["td_error"] * fresh, label=label, **_fine(line))
    if len(logs) > 1:
        legend_above(axes)
    return figure


def battery(logs: Logs) -> Figure:
    figure, axes = _timeline("battery (%)", logs)
    alone = len(logs) == 1
    for line, label, log in _having(logs, "charge"):
        plot_series(
            axes,
            log.time_s,
            100 * log["charge"],
            label=None if alone else label,
            **line | {"ls": "-"},
        )
        fixed = np.full(len(log.time_s), log.setup.settings["battery.hungry"])
        reserve = log.columns.get("reserve", fixed)
        plot_series(axes, log.time_s, 100 * reserve, **line | {"ls": ":"})
    axes.plot([], ":", color="C0" if alone else GREY, label="hungry")
    if alone:
        edges_s = log.time_s[np.diff(log["mode"] == CHARGING, prepend=False)]
        ends_s = np.append(edges_s[1::2], log.result.robot_s)
        spans = [(start, end - start) for start, end in zip(edges_s[::2], ends_s, strict=False)]
        axes.broken_barh(spans, (0, 102), color=GREEN, alpha=0.2, lw=0, label="charging")
        flat_s = log.time_s[1:][np.diff(log["flat_batteries"]) > 0]
        if len(flat_s):
            axes.plot(flat_s, 0 * flat_s, "x", color=RED, clip_on=False, label="flat")
    axes.set_ylim(0, 102)
    legend_above(axes)
    return figure


def signal(logs: Logs, name: str) -> Figure:
    """Of a reading, only what was measured. A range that found nothing leaves a gap."""
    unit = _having(logs, name)[0][2].units[name]
    figure, axes = _timeline(f"{name} ({unit})" if unit else name, logs)
    for line, label, log in _having(logs, name):
        time_s, values, line = log.time_s, log[name], _fine(line)
        for reading in (reading for reading in log.setup.readings() if reading.name == name):
            raw = np.rint(values * reading.scale)
            if reading.sense == "ranges":
                values = np.where((raw >= 0) & (raw != RANGE_NOTHING), values, np.nan)
                line |= {"marker": ".", "ms": 1.5}
            time_s, values = time_s[raw != reading.no_news], values[raw != reading.no_news]
        plot_series(axes, time_s, values, label=label, **line)
    if len(logs) > 1:
        legend_above(axes)
    return figure


def mean(logs: Logs, name: str) -> Figure:
    figure, axes = _timeline(name, logs)
    for line, label, log in _having(logs, name):
        if kept := log.result.means.get(name):
            edges_s = np.minimum(STRETCH_S * np.arange(len(kept.sums) + 1), log.result.robot_s)
            means = np.divide(kept.sums, np.where(kept.counts, kept.counts, np.nan))
            axes.stairs(means, edges_s, baseline=None, label=label, **line)
    if len(logs) > 1:
        legend_above(axes)
    return figure


def _having(logs: Logs, signal: str) -> list[tuple[dict[str, Any], str, Log]]:
    """Pen, label and log of those with this signal. A log has one pen in every figure."""
    numbered = enumerate(logs.items())
    return [
        (pen(n, len(logs)), label, log) for n, (label, log) in numbered if signal in log.columns
    ]


def _fine(line: dict[str, Any]) -> dict[str, Any]:
    """The pen for a signal that changes too fast for dashes."""
    return line | {"ls": "-", "lw": line["lw"] - 0.4}


def _timeline(label: str, logs: Logs) -> tuple[Figure, Axes]:
    """Axes over all the runs. For a lone run, a dotted line marks each change made in it."""
    figure = new_figure(height_in=2.9 + 0.17 * (len(logs) - 1))
    _time_axis(axes := figure.add_subplot(ylabel=label), logs)
    if len(logs) == 1:
        with_margins(figure, 0.72, 0.48, 0.12, 0.28)
        (log,) = logs.values()
        at_s = [change.tick / log.setup.rate_hz for change in log.changes]
        at_s += [change.at_s for change in log.setup.arena.change] if log.setup.arena else []
        if at_s:
            axes.vlines(at_s, 0, 1, GREY, ":", lw=0.7, transform=axes.get_xaxis_transform())
    return figure, axes


def _time_axis(axes: Axes, logs: Logs) -> None:
    """It takes seconds."""
    from_s = min(map(start_s, logs.values()))
    to_s = max(log.result.robot_s for log in logs.values())
    unit, unit_s = ("s", 1) if to_s - from_s <= IN_SECONDS_S else ("min", 60)
    marks = MaxNLocator(6, steps=(1, 2, 5, 10)).tick_values(from_s / unit_s, to_s / unit_s)
    axes.set_xticks(np.multiply(marks, unit_s), [f"{mark:g}" for mark in marks])
    margin_s = 0.02 * (to_s - from_s)
    axes.set(xlabel=f"robot time ({unit})", xlim=(from_s - margin_s, to_s + margin_s))
