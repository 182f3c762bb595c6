"""A run's laps from its columns: from truth where there is any, else from the floor sensors."""

import numpy as np

from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns
from foreflex_fw.behaviours.floor_view import nearest_row
from foreflex_fw.behaviours.following import SEARCHING
from foreflex_sim.arenas.arena import Change, Line
from foreflex_sim.laps import LapScore

LAP_SIGNALS = "line_offset", "line_reflex", "line_bars", "line_stage"


class LapTally:
    """Without truth, a lap runs from one cross-bar to the next, and is lost if it has a search."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.score = LapScore(setup.rate_hz)
        mounts = [signal.mount for signal in setup.readings("floor")]
        row = [mounts[at] for at in nearest_row([round(1e6 * m["ahead_m"]) for m in mounts])]
        self.ahead_m = sum(mount["ahead_m"] for mount in row) / len(row)
        self.half_m = max(abs(mount["left_m"]) for mount in row)
        self.bars = 0.0
        self.tape: list[tuple[float, Line | None]] = []  # the course from each time on
        if arena := setup.arena:
            for change in Change(0, line=arena.line), *arena.changes:
                self.note(change)

    def note(self, change: Change) -> None:
        if change.line is not None:
            self.tape.append((change.at_s, change.line[0] if change.line else None))
            self.tape.sort(key=lambda timed: timed[0])

    def add(self, columns: Columns) -> None:
        ticks, reflex = columns["tick"].astype(np.int64), columns["line_reflex"]
        if not self.tape:
            ends = np.diff(columns["line_bars"], prepend=self.bars) != 0
            self.bars = columns["line_bars"][-1]
            off_m, lost = columns["line_offset"] * self.half_m, columns["line_stage"] == SEARCHING
            self.score.add_measured(ticks, off_m, lost, reflex, ends)
            return
        row = columns["truth_x_m"] + 1j * columns["truth_y_m"]
        row += self.ahead_m * np.exp(1j * columns["truth_heading_rad"])
        times_s = [at_s for at_s, _ in self.tape]
        laid = np.searchsorted(times_s, ticks / self.setup.rate_hz + 1e-6) - 1
        for at in range(laid[0], laid[-1] + 1):
            if (during := laid == at).any():
                self.score.add(ticks[during], row[during], reflex[during], self.tape[at][1])
