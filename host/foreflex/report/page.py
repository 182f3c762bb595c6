"""The report on one log, or on several together."""

import math
import zlib
from collections.abc import Sequence
from pathlib import Path

from foreflex.logs.reader import Log, LogFile
from foreflex.records.means import STRETCH_S
from foreflex.report import facts
from foreflex.report import figures as draw
from foreflex.report.html import Panel, as_html, write_page
from foreflex.report.laps import lap_panels
from foreflex.report.style import COLOURS, save_picture, styled
from foreflex.report.why import why_panels
from foreflex.report.window import check_window, cropped, start_s
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import check_target, make_folder

Source = str | Path | Log
MAX_LOGS = len(COLOURS)
FORMS = ("pdf", "svg", "png")
# How the names of the signals begin that every report needs.
DRAWN = (
    "weight_",
    "odometry_",
    "map_",
    "td_error",
    "charge",
    "loop_s",
    "overruns",
    "reserve",
    "speed_m_s",
    "turn_rad_s",
)


def load_for_report(logs: Sequence[Source], signals: Sequence[str] = ()) -> list[Log]:
    """Each log, with only the columns that a report draws."""
    if not 1 <= len(logs) <= MAX_LOGS:
        raise ForeflexError(
            f"a report overlays 1 to {MAX_LOGS} logs; for many seeds, use `foreflex compare`"
        )
    loaded = []
    for log in logs:
        if not isinstance(log, Log):
            file = LogFile(log)
            log = file.load([n for n in file.chosen(None) if n.startswith(DRAWN) or n in signals])
        if not len(log["tick"]):
            cause = "the log was cut" if log.cut else "the run ended"
            raise ForeflexError(f"{log.path}: {cause} before its first tick; nothing to draw")
        loaded.append(log)
    known = {name for log in loaded for name in log.units}
    for signal in sorted(set(signals) - known):
        raise ForeflexError(unknown("signal", signal, known))
    return loaded


def write_report(
    logs: Source | Sequence[Source],
    out: str | Path | None = None,
    *,
    signals: Sequence[str] = (),
    figures: str | Path | None = None,
    form: str = "pdf",
    from_s: float = 0,
    to_s: float = math.inf,
    rule: str | Path | None = None,
    task: str | Path | None = None,
) -> Path:
    """Write one self-contained HTML page, by default beside the first log, and return its path.

    `signals` get a plot each. `figures` is a folder to save each figure in as well.
    The figures cover `from_s` to `to_s`. `rule` and `task` are any user's files that made the run.
    """
    check_window(from_s, to_s)
    loaded = load_for_report([logs] if isinstance(logs, Source) else logs, signals)
    first, alone = loaded[0], len(loaded) == 1
    which = zlib.crc32(b"\0".join(bytes(log.path.resolve()) for log in loaded))
    stem = first.path.stem + ("" if alone else f"-{which:08x}-overlay")
    windowed = (from_s, to_s) != (0, math.inf)
    if windowed:
        to_end_s = min(to_s, max(log.result.robot_s for log in loaded))
        stem += f"-{from_s:g}-to-{to_end_s:g}s"
    path = Path(out) if out else first.path.with_name(stem + ".html")
    check_target(path, ".html", ".htm")
    whole = dict(zip(facts.labels(loaded), loaded, strict=True))
    shown = {label: cropped(log, from_s, to_s) for label, log in whole.items()}
    title = f"{first.setup.task} by {first.setup.rule}" if alone else f"{len(loaded)} runs"
    said = ["A simulated run is scored from truth, and one on a port from the robot's sensors."]
    said[0] += "" if alone else " The shaded rows are those in which the runs differ."
    said += [f"{log.path.name} was cut short." for log in loaded if log.cut]
    if windowed:
        said.append(
            f"The figures cover {from_s:g} to {to_end_s:g} s. The tables cover the whole run."
        )
    with styled():
        why, notes = why_panels(first, from_s, to_s, rule, task) if alone else ([], [])
        panels = [
            _path_panel(shown),
            *_floor_panels(shown),
            *lap_panels(shown, whole),
            *_place_panels(whole),
            *run_panels(shown, signals),
            *why,
        ]
        write_page(path, title, as_html(title, said + notes, facts.tables(whole), panels))
        if figures:
            save_figures(panels, Path(figures), form, path.stem + "-")
    return path


def save_figures(panels: Sequence[Panel], folder: Path, form: str, prefix: str = "") -> None:
    """A file for each panel, cropped to its ink and with its fonts embedded. Call it `styled`."""
    if form not in FORMS:
        raise ForeflexError(unknown("format", form, FORMS))
    make_folder(folder)
    for panel in panels:
        path = folder / f"{prefix}{panel.name}.{form}"
        save_picture(panel.figure, path, dpi=300, bbox_inches="tight")


def run_panels(logs: draw.Logs, signals: Sequence[str] = ()) -> list[Panel]:
    """Each figure that these logs have the signals for."""
    panels = []
    if any(log.result.bumps_at_s or log.result.laps is None for log in logs.values()):
        caption = "A flat line is a robot that avoids."
        panels.append(Panel("bumps", "Bumps", caption, draw.bumps(logs)))
    names = {name for log in logs.values() for name in log.columns}
    if any(log.result.attempts for log in logs.values()):
        caption = "Each search, at the time that it began. A cross did not dock."
        panels.append(Panel("attempts", "Searches", caption, draw.attempts(logs)))
    if any(map(draw.weight_signals, logs.values())):
        caption = "How strongly each predictor steers."
        panels.append(Panel("weights", "Weights", caption, draw.weights(logs)))
    if "td_error" in names:
        caption = "How much better than expected each decision turned out."
        panels.append(Panel("td-error", "TD error", caption, draw.td_error(logs)))
    if "charge" in names:
        caption = "It goes home when hungry, and leaves when full."
        panels.append(Panel("battery", "Battery", caption, draw.battery(logs)))
    helps = {signal.name: signal.help for log in logs.values() for signal in log.setup.signals}
    for log in logs.values():
        told = "Each measurement. In a gap, nothing was in reach or the reading was invalid."
        helps |= {reading.name: told for reading in log.setup.readings("ranges")}
    for name in dict.fromkeys(name for log in logs.values() for name in log.setup.scored_signals):
        caption = f"One of the task's scores, as its mean over each {STRETCH_S} s."
        panels.append(Panel(f"mean-{name}", f"Mean {name}", caption, draw.mean(logs, name)))
    for name in dict.fromkeys(name for name in signals if name in names):
        panels.append(Panel(name, name, helps.get(name, ""), draw.signal(logs, name)))
    return panels


def _path_panel(logs: draw.Logs) -> Panel:
    windows = []
    for label, log in logs.items():
        from_s, to_s = start_s(log), log.result.robot_s
        span_s = min(60, (to_s - from_s) / 2)
        if len(logs) == 1:
            windows.append(("", log, from_s, from_s + span_s))
        windows.append((label * (len(logs) > 1), log, to_s - span_s, to_s))
    title = "Paths" if len(logs) == 1 else "Paths at the end of each run"
    return Panel("paths", title, "A cross marks a bump.", draw.paths(windows))


def _floor_panels(logs: draw.Logs) -> list[Panel]:
    """A path hides the tape that it follows, so each marked floor is drawn bare as well."""
    marked = {
        (arena.line, arena.floor): (label, log)
        for label, log in logs.items()
        if log.arena and ((arena := log.arena.at(log.result.robot_s)).line or arena.floor.picture)
    }
    return [
        Panel(f"track-{number}", "The track", label * (len(marked) > 1), draw.floor(log))
        for number, (label, log) in enumerate(marked.values(), 1)
    ]


def _place_panels(logs: draw.Logs) -> list[Panel]:
    mapped = {label: log for label, log in logs.items() if log.result.places}
    caption = "The map that every rule shares, as the run left it. Uphill leads to the dock."
    return [Panel("places", "Map of places", caption, draw.places(mapped))] if mapped else []
