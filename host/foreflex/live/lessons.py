"""Picking a learner's events out of its ticks as they come."""

from collections.abc import Iterator

import numpy as np

from foreflex.records.telemetry import Columns, joined
from foreflex.why.events import AROUND_S, peaks, window
from foreflex.why.learners import Learner

LOOK_EVERY_S = 0.25
FIRST_KEPT, LAST_KEPT = 5, 15  # most is learned in the first few


class Lessons:
    def __init__(self, learner: Learner, rate_hz: int) -> None:
        self.learner = learner
        self.rate_hz = rate_hz
        self.count = 0
        self._batches: list[Columns] = []
        self._looked_s = -np.inf  # every event up to here has been found
        self._largest = 0.0

    def add(self, columns: Columns) -> Iterator[dict[str, object]]:
        """Each event whose window these ticks complete."""
        self._batches.append(columns)
        until_s = columns["time_s"][-1] - AROUND_S
        if until_s >= self._looked_s + LOOK_EVERY_S:
            yield from self.up_to(until_s)

    def up_to(self, until_s: float) -> Iterator[dict[str, object]]:
        """Each new event. It takes the place of an earlier one with the same `slot`."""
        if not self._batches:
            return
        recent = joined(self._batches)
        salience = self.learner.salience(recent)
        self._largest = max(self._largest, salience.max())
        for row in peaks(salience, self.rate_hz, self.learner.least_share * self._largest):
            if self._looked_s < (at_s := float(recent["time_s"][row])) <= until_s:
                late = self.count - FIRST_KEPT
                slot = self.count if late < 0 else FIRST_KEPT + late % LAST_KEPT
                self.count += 1
                columns = window(recent, at_s - AROUND_S, at_s + AROUND_S)
                yield {"slot": slot, "number": self.count, "at_s": at_s, "columns": columns}
        self._looked_s = until_s
        kept_from_s = min(until_s, recent["time_s"][-1]) - AROUND_S - LOOK_EVERY_S
        self._batches = [window(recent, kept_from_s, np.inf)]
