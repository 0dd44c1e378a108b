"""Diagrams as curves on a grid. A bar (b, d) is a tent of height (d - b) / 2; GUDHI's are taller by the root of 2."""

import numpy as np
from numpy.typing import NDArray

BARS_AT_ONCE = 4096


def betti_curve(bars: NDArray, grid: NDArray) -> NDArray[np.int_]:
    """How many bars are alive."""
    births, deaths = np.sort(bars, axis=0).T
    return np.searchsorted(births, grid, side="right") - np.searchsorted(deaths, grid, side="right")


def silhouette(bars: NDArray, grid: NDArray) -> NDArray[np.float64]:
    """The mean of the tents."""
    if not len(bars):
        return np.zeros(len(grid))

    def ramps(starts: NDArray) -> NDArray:
        """The sum of max(t - start, 0) at each t, without a table of bars by grid points."""
        ordered = np.sort(starts)
        passed = np.searchsorted(ordered, grid)
        return passed * grid - np.append(0, np.cumsum(ordered))[passed]

    births, deaths = np.asarray(bars, np.float64).T
    total = ramps(births) - 2 * ramps((births + deaths) / 2) + ramps(deaths)
    alive = np.searchsorted(np.sort(births), grid) > np.searchsorted(np.sort(deaths), grid, side="right")
    return np.where(alive, total, 0) / len(bars)  # exactly 0 where no bar is, not rounding error


def landscapes(bars: NDArray, grid: NDArray, layers: int) -> NDArray[np.float64]:
    """The highest, second highest and further tents at each grid point, as (layers, grid)."""
    highest = np.zeros((layers, len(grid)))
    if len(bars) > layers and not bars[:, 0].any():  # born together, so the longest are the highest everywhere
        bars = bars[np.argpartition(bars[:, 1], -layers)[-layers:]]
    for start in range(0, len(bars), BARS_AT_ONCE):
        # Most bars span few grid points, so only those pairs are made.
        births, deaths = bars[start : start + BARS_AT_ONCE].T
        first, last = np.searchsorted(grid, bars[start : start + BARS_AT_ONCE]).T
        spans = last - first
        owners = np.repeat(np.arange(len(spans)), spans)
        points = np.arange(len(owners)) - (np.cumsum(spans) - spans - first)[owners]
        heights = np.minimum(grid[points] - births[owners], deaths[owners] - grid[points])
        order = np.lexsort((-heights, points))
        points, heights, tents = points[order], heights[order], np.zeros_like(highest)
        ranks = np.arange(len(points)) - np.searchsorted(points, points)
        tents[ranks[ranks < layers], points[ranks < layers]] = heights[ranks < layers]
        highest = np.sort(np.vstack([highest, tents]), axis=0)[: layers - 1 : -1] if start else tents
    return highest
