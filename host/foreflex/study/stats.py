"""95% percentile bootstrap intervals. Each sample is one seed, and seeds are resampled whole.

Columns given together are paired: place i of each belongs to the same seed.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foreflex_base.arrays import Floats

RESAMPLES = 5000


class Estimate(NamedTuple):
    """NaN stands for what is not known, such as the interval of a single seed."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.0%}"` gives "93% (88% to 97%)"."""
        if math.isnan(self.value):
            return "-"
        value, low, high = (format(number, spec or ".3g") for number in self)
        return value if math.isnan(self.low) else f"{value} ({low} to {high})"


def bootstrap(statistic: Callable[..., Floats], *columns: ArrayLike) -> Estimate:
    """`statistic` takes one array for each column, and reduces their last axis.

    The same samples always give the same interval.
    """
    samples = [np.asarray(column, dtype=np.float64) for column in columns]
    (seeds,) = {len(sample) for sample in samples}
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(*samples))
        resampled = statistic(*(sample[_picks(seeds)] for sample in samples))
    resampled = resampled[~np.isnan(resampled)]
    if seeds < 2 or not len(resampled):
        return Estimate(value, math.nan, math.nan)
    # No interpolation, so that an infinite sample (a seed that never got there) stays one.
    low, high = np.quantile(resampled, (0.025, 0.975), method="inverted_cdf")
    return Estimate(value, float(low), float(high))


def mean(values: ArrayLike) -> Estimate:
    return bootstrap(lambda v: v.mean(axis=-1), values)


def median(values: ArrayLike) -> Estimate:
    return bootstrap(lambda v: np.median(v, axis=-1), values)


def ratio(amounts: ArrayLike, totals: ArrayLike) -> Estimate:
    """One sum over another: dockings over attempts, or a rule's bumps over its baseline's."""
    return bootstrap(pooled, amounts, totals)


def pooled(amounts: Floats, totals: Floats) -> Floats:
    return np.asarray(amounts.sum(axis=-1) / totals.sum(axis=-1))


@lru_cache(maxsize=4)
def _picks(seeds: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(seeds, size=(RESAMPLES, seeds))
