"""The moments at which a learner had something to learn."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foreflex.records.telemetry import Columns
from foreflex_base.arrays import Floats

AROUND_S = 2.0  # an event's window reaches this far to each side


def peaks(salience: Floats, rate_hz: int, least: float) -> list[int]:
    """The rows that exceed `least`, and all else within AROUND_S. Of equals, the first counts."""
    if not len(salience):
        return []
    reach = round(AROUND_S * rate_hz)
    highest = sliding_window_view(np.pad(salience, reach), reach).max(axis=1)
    before, after = highest[: len(salience)], highest[reach + 1 :]
    return [
        int(row)
        for row in np.flatnonzero((salience > np.maximum(before, least)) & (salience >= after))
    ]


def window(columns: Columns, from_s: float, to_s: float) -> Columns:
    """The rows whose `time_s` lies between the two."""
    first, last = np.searchsorted(columns["time_s"], (from_s - 1e-9, to_s + 1e-9))
    return {name: column[first:last] for name, column in columns.items()}
