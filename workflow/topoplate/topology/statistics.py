"""Barcode statistics: how births, deaths, midpoints and lifespans are distributed."""

import numpy as np
from numpy.typing import NDArray

PERCENTILES = np.array([10, 25, 50, 75, 90])
QUANTITIES = ("birth", "death", "midpoint", "lifespan")
SUMMARIES = ("mean", "sd", *(f"p{level}" for level in PERCENTILES), "iqr", "range")
NAMES = [
    *(f"{quantity}_{summary}" for quantity in QUANTITIES for summary in SUMMARIES),
    *(f"{quantity}_weighted_{summary}" for quantity in QUANTITIES for summary in ("mean", "sd")),
    "log_bars",
    "log_total_lifespan",
    "entropy",
]


def barcode_statistics(bars: NDArray) -> NDArray[np.float64]:
    """In the order of NAMES; all zero without bars. Weighting by lifespan lets long bars speak over many short ones."""
    if not len(bars):
        return np.zeros(len(NAMES))
    births, deaths = np.asarray(bars, np.float64).T
    lifespans = deaths - births
    values = np.stack([births, deaths, (births + deaths) / 2, lifespans])
    levels = np.percentile(values, PERCENTILES, axis=1)
    plain = np.vstack([values.mean(axis=1), values.std(axis=1), levels, levels[3] - levels[1], np.ptp(values, axis=1)])
    weights = lifespans / lifespans.sum()
    means = values @ weights
    weighted = np.column_stack([means, np.sqrt((values - means[:, None]) ** 2 @ weights)])
    overall = [np.log1p(len(bars)), np.log1p(lifespans.sum()), -weights @ np.log(weights)]
    return np.concatenate([plain.T.ravel(), weighted.ravel(), overall])
