"""What is measured of each object."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Labels, thinned
from topoplate.spots.detection import Response

FEATURES = ["area", "intensity", "curvature", "peak", "dome"]
REACH, LEAST_UNIT = 10, 1e-4  # pixels; and of the image's range


def least_curvature(smooth: Image, pixels: NDArray) -> NDArray:
    """Of the two principal ones: high on a dome, and 0 along a ridge or an edge. No pixel lies on the border."""
    values, down = smooth.ravel(), smooth.shape[1]
    middle = 2 * values[pixels]
    xx, yy = (middle - values[pixels - step] - values[pixels + step] for step in (1, down))
    xy = (
        values[pixels + down + 1] + values[pixels - down - 1] - values[pixels + down - 1] - values[pixels - down + 1]
    ) / 4
    return (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)


def around(image: Image, x: NDArray, y: NDArray, step: int) -> NDArray:
    """A square of pixels about each place, `step` apart, mirrored at the image's edges."""
    offsets = step * np.arange(-REACH, REACH + 1)
    rows, columns = (
        (last - np.abs(last - np.abs(own.round().astype(int)[:, None] + offsets))).clip(0)
        for own, last in ((y, len(image) - 1), (x, image.shape[1] - 1))
    )
    return image[rows[:, :, None], columns[:, None]]


def surroundings(response: Response, x: NDArray, y: NDArray) -> NDArray:
    """The brightness about each place, above the image's darkest, plus the noise there.

    Unlike a measure of the whole image, it hardly depends on how many cells or spots there are.
    """
    noise = np.abs(np.diff(np.diff(around(response.image, x, y, 1), 2, axis=1), 2)).mean(axis=(1, 2)) / 4.79
    level = np.median(around(response.smooth, x, y, 2).reshape(len(x), (2 * REACH + 1) ** 2), axis=1)
    return (level - np.quantile(thinned(response.smooth), 0.01)).clip(0) + noise + LEAST_UNIT


def measure_objects(labels: Labels, response: Response) -> pd.DataFrame:
    """Brightness is above the median, in units of the objects' usual surroundings: gain and offset drop out."""
    pixels = np.flatnonzero(labels > 0)
    numbers, (rows, columns) = labels.ravel()[pixels] - 1, np.divmod(pixels, labels.shape[1])
    areas = np.bincount(numbers)
    x, y = (np.bincount(numbers, own) / areas for own in (columns, rows))
    unit = np.median(surroundings(response, x, y)) if len(x) else 1

    def highest(values: NDArray) -> NDArray:
        tops = np.zeros(len(areas), values.dtype)
        np.maximum.at(tops, numbers, values)
        return tops.astype(float)

    above = response.image.ravel()[pixels] - np.median(thinned(response.image))
    return pd.DataFrame(
        {
            "object": 1 + np.arange(len(areas)),
            "x": x,
            "y": y,
            "area": areas,
            "intensity": np.bincount(numbers, above) / unit,
            "curvature": np.bincount(numbers, response.curvature.ravel()[pixels]) / unit,
            "peak": highest(response.curvature.ravel()[pixels]) / unit,
            "dome": highest(least_curvature(response.smooth, pixels)) / unit,
        }
    )
