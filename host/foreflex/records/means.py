"""A signal's mean over a run, kept for each stretch of time so that it can be drawn as a curve."""

from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray

STRETCH_S = 15


class Mean(msgspec.Struct):
    """For each stretch, the sum of the signal and the number of its ticks."""

    sums: list[float] = []
    counts: list[int] = []

    def add(self, times_s: NDArray[np.float64], values: NDArray[np.float64], scale: int) -> None:
        """The robot's own integers are summed, so it is the same however the ticks are batched."""
        stretches = (times_s // STRETCH_S).astype(np.int64)
        for at in np.unique(stretches).tolist():
            while len(self.sums) <= at:
                self.sums.append(0)
                self.counts.append(0)
            words = np.rint(values[stretches == at] * scale)
            self.sums[at] = (round(self.sums[at] * scale) + float(words.sum())) / scale
            self.counts[at] += len(words)

    def share(self, from_s: float = 0, to_s: float = np.inf) -> tuple[float, float]:
        """The sum and the count of the stretches that begin in this time."""
        chosen = [at for at in range(len(self.sums)) if from_s <= at * STRETCH_S < to_s]
        return sum(self.sums[at] for at in chosen), sum(self.counts[at] for at in chosen)


def pooled(means: Iterable[Mean]) -> Mean:
    """Several runs as one stretch."""
    sums, counts = zip(*(mean.share() for mean in means), strict=True)
    return Mean([sum(sums)], [sum(counts)])
