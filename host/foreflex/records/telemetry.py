"""From telemetry frames to named columns in real units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foreflex.records.setup import Setup, Signal

Columns = dict[str, NDArray[np.float64]]

# What a simulator adds to each tick, in the order of its `Truth`. A scale of 0 marks a float.
TRUTH = (
    Signal("truth_x_m", 0, "m", "Where the robot really is"),
    Signal("truth_y_m", 0, "m", "Where the robot really is"),
    Signal("truth_heading_rad", 0, "rad", "Anticlockwise from the x axis"),
    Signal("truth_touching", 1, "", "1 while any part touches a wall or an obstacle"),
    Signal("truth_on_pad", 1, "", "1 while the robot's centre is over the dock's pad"),
)


def decode(frames: Sequence[bytes], setup: Setup) -> Columns:
    """The frames that belong to this run, whether it was driving in them or not."""
    width = len(setup.signals) + 2
    joined = b"".join([frame for frame in frames if len(frame) == 4 * width])
    words = np.frombuffer(joined, "<i4").reshape(-1, width)[:, 1:-1]
    names = [signal.name for signal in setup.signals]
    values = words[words[:, names.index("run")] == setup.run] / [s.scale for s in setup.signals]
    return dict(zip(names, values.T, strict=True))


def as_integers(columns: Columns, signals: Sequence[Any]) -> NDArray[np.int32]:
    """These signals as the robot held them, a row a tick."""
    shape = len(signals), len(columns["tick"])
    values = np.reshape([columns[signal.name] * signal.scale for signal in signals], shape).T
    with np.errstate(invalid="ignore"):
        return np.asarray(np.rint(values), np.int32, order="C")


def joined(batches: Sequence[Columns]) -> Columns:
    if len(batches) == 1:
        return batches[0]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def select(columns: Columns, rows: NDArray[np.bool_]) -> Columns:
    return columns if rows.all() else {name: column[rows] for name, column in columns.items()}


def truth_columns(numbers: Sequence[float]) -> Columns:
    values = np.fromiter(numbers, np.float64).reshape(-1, len(TRUTH))
    return dict(zip((signal.name for signal in TRUTH), values.T, strict=True))
