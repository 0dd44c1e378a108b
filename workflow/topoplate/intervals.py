"""Confidence intervals that respect groups: fields of one well are not independent."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000


@lru_cache(maxsize=1)  # a table's rows share their groups
def times_drawn(groups: int, seed: int) -> NDArray[np.float64]:
    """For each resample and group."""
    draws = np.random.default_rng(seed).integers(groups, size=(RESAMPLES, groups))
    return np.array([np.bincount(own, minlength=groups) for own in draws], float)


def group_interval(counts: NDArray, score: Callable[[NDArray], NDArray], seed: int) -> tuple[float, float]:
    """95% bootstrap interval of a score of summed counts; NaN for a single group.

    `counts` has a row for each group. `score` takes such rows, each summed over one resample.
    """
    if len(counts) < 2:
        return np.nan, np.nan
    scores = score(times_drawn(len(counts), seed) @ counts)
    if np.isnan(scores).all():
        return np.nan, np.nan
    low, high = np.nanquantile(scores, [0.025, 0.975])
    return float(low), float(high)
