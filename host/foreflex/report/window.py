"""Stretches of a run: the one that a report is about, and those in which its arena stood still."""

import dataclasses
import math
from itertools import pairwise

from msgspec.structs import replace

from foreflex.logs.reader import Log
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import Change


def check_window(from_s: float, to_s: float) -> None:
    if not 0 <= from_s < to_s:
        raise ForeflexError(
            f"cannot draw from {from_s:g} s to {to_s:g} s; give a start of 0 or more, "
            "and a later end"
        )


def cropped(log: Log, from_s: float, to_s: float) -> Log:
    """Its ticks, bumps, searches and laps between these times. It ends at `result.robot_s`."""
    result, inside = log.result, (from_s <= log.time_s) & (log.time_s < to_s)
    if inside.all():
        return log
    if not inside.any():
        raise ForeflexError(
            f"{log.path}: has no tick in that window; it runs from {start_s(log):g} s "
            f"to {result.robot_s:g} s"
        )
    result = replace(
        result,
        robot_s=min(to_s, result.robot_s),
        bumps_at_s=[at_s for at_s in result.bumps_at_s if from_s <= at_s < to_s],
        attempts=[each for each in result.attempts if from_s <= each.start_s < to_s],
        laps=result.laps
        and [lap for lap in result.laps if from_s <= lap.start_s <= to_s - lap.duration_s],
    )
    columns = {name: column[inside] for name, column in log.columns.items()}
    return dataclasses.replace(log, columns=columns, result=result)


def start_s(log: Log) -> float:
    return float(log["tick"][0] / log.setup.rate_hz)


def layouts_s(log: Log, from_s: float = 0, to_s: float = math.inf) -> list[tuple[float, float]]:
    """This time, cut wherever something on the floor moved."""
    cuts_s = set()
    if log.arena:
        layout = log.arena.after(Change(0))
        for change in log.arena.changes:
            before, layout = layout, layout.after(change)
            if layout != before and from_s < change.at_s < to_s:
                cuts_s.add(change.at_s)
    return list(pairwise([from_s, *sorted(cuts_s), to_s]))
