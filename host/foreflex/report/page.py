"""The report on one log, or on several together."""

import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from foreflex.logs.reader import Log, LogFile
from foreflex.records.means import STRETCH_S
from foreflex.report import figures as draw
from foreflex.report.html import Panel, write_page
from foreflex.report.style import COLOURS, save_picture, styled
from foreflex_base.errors import ForeflexError, unknown
from foreflex_base.outputs import check_target, make_folder

Source = str | Path | Log
MAX_LOGS = len(COLOURS)
MOST_CHANGES_LISTED = 20
FORMS = ("pdf", "svg", "png")
# How the names of the signals begin that every report needs.
DRAWN = ("weight_", "odometry_", "map_", "td_error", "charge", "loop_s", "overruns")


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
    for signal in set(signals) - known:
        raise ForeflexError(unknown("signal", signal, known))
    return loaded


def write_report(
    logs: Source | Sequence[Source],
    out: str | Path | None = None,
    *,
    signals: Sequence[str] = (),
    figures: str | Path | None = None,
    form: str = "pdf",
) -> Path:
    """Write one self-contained HTML page, by default beside the first log, and return its path.

    `signals` get a plot each. `figures` is a folder to save each figure in as well.
    """
    loaded = load_for_report([logs] if isinstance(logs, Source) else logs, signals)
    first, alone = loaded[0], len(loaded) == 1
    which = zlib.crc32(b"\0".join(bytes(log.path.resolve()) for log in loaded))
    stem = first.path.stem + ("" if alone else f"-{which:08x}-overlay")
    path = Path(out) if out else first.path.with_name(stem + ".html")
    check_target(path, ".html", ".htm")
    labelled = dict(zip(_labels(loaded), loaded, strict=True))
    with styled():
        panels = [*_path_panels(labelled), *_place_panels(labelled), *run_panels(labelled, signals)]
        title = f"{first.setup.task} by {first.setup.rule}" if alone else f"{len(loaded)} runs"
        lead = "A simulated run is scored from truth, and one on a port from the robot's sensors."
        for log in loaded:
            lead += f" {log.path.name} was cut short." if log.cut else ""
        table = {label: _facts(log, loaded) for label, log in labelled.items()}
        write_page(path, title, lead, table, panels)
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
    panels = [Panel("bumps", "Bumps", "A flat line is a robot that avoids.", draw.bumps(logs))]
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
    for name in dict.fromkeys(name for log in logs.values() for name in log.setup.scored_signals):
        caption = f"One of the task's scores, as its mean over each {STRETCH_S} s."
        panels.append(Panel(f"mean-{name}", f"Mean {name}", caption, draw.mean(logs, name)))
    for name in dict.fromkeys(name for name in signals if name in names):
        panels.append(Panel(name, name, helps.get(name, ""), draw.signal(logs, name)))
    return panels


def _path_panels(logs: draw.Logs) -> list[Panel]:
    windows = []
    for label, log in logs.items():
        end_s = log.result.robot_s
        span_s = min(60, end_s / 2)
        if len(logs) == 1:
            windows.append((f"First {span_s:.0f} s", log, 0.0, span_s))
        title = f"Last {span_s:.0f} s" if len(logs) == 1 else f"{label}, last {span_s:.0f} s"
        windows.append((title, log, end_s - span_s, end_s))
    title = "Paths" if len(logs) == 1 else "Paths at the end of each run"
    return [Panel("paths", title, "A cross marks a bump.", draw.paths(windows))]


def _place_panels(logs: draw.Logs) -> list[Panel]:
    mapped = {label: log for label, log in logs.items() if log.result.places}
    caption = "The map that every rule shares, built in this run. Uphill leads to the dock."
    return [Panel("places", "Map of places", caption, draw.places(mapped))] if mapped else []


def _labels(logs: Sequence[Log]) -> list[str]:
    """The shortest kind of name that tells them apart."""
    kinds = (
        [log.setup.rule for log in logs],
        [f"{log.setup.rule}, seed {log.setup.seed}" for log in logs],
        [log.path.stem.lstrip("_") for log in logs],  # matplotlib hides a label that starts so
    )
    numbered = [f"{number}: {log.path.stem}" for number, log in enumerate(logs, 1)]
    return next((names for names in kinds if max(Counter(names).values()) == 1), numbered)


def _facts(log: Log, among: Sequence[Log]) -> dict[str, str]:
    setup = log.setup
    facts = {
        "log": log.path.name,
        "run": f"{setup.task} by {setup.rule}, seed {setup.seed}",
        "robot": f"{setup.robot.get('profile')} on {setup.robot.get('runtime')}, "
        f"firmware {setup.firmware}",
        **log.result.summary(),
    }
    if "loop_s" in log.columns and log["loop_s"].any():
        facts["tick time"] = (
            f"{1000 * log['loop_s'].mean():.3g} ms on average, "
            f"{1000 * log['loop_s'].max():.3g} ms at worst; {log['overruns'][-1]:.0f} late ticks"
        )
    for name, value in setup.settings.items():
        if any(other.setup.settings.get(name) != value for other in among):
            facts[name] = str(value)
    if log.changes:
        listed = [
            f"{change} at {change.tick / setup.rate_hz:g} s"
            for change in log.changes[:MOST_CHANGES_LISTED]
        ]
        more = len(log.changes) - len(listed)
        facts["changes"] = "; ".join(listed) + (f"; and {more} more" if more else "")
    return facts
