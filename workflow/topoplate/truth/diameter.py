"""The size of a usual nucleus, worked out from the images."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.illumination import Gain
from topoplate.plates.pixels import blurred, distance_inside, shrunk, without_hot_pixels
from topoplate.truth.nuclei import find_nuclei
from topoplate.truth.splitting import climb
from topoplate.truth.thresholds import measure_signal

SMALLEST_DIAMETER = 4.0
ENOUGH_FIELDS, ENOUGH_NUCLEI = 4, 500


def weighted_median(values: NDArray, weights: NDArray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def inscribed_radii(image: NDArray) -> NDArray[np.float32]:
    """Of the discs that fit in the stained areas. Unlike area, this is much the same whether or not nuclei touch."""
    factor = max(1, max(image.shape) // 1024)
    small = shrunk(without_hot_pixels(image), factor)
    for sigma in (1, 2, 4):  # faint nuclei rise above the noise only when smoothed more
        signal = measure_signal(small, sigma, max(64, min(small.shape) / 3), Gain())
        if signal.is_clear:
            break
    if not signal.usual:
        return np.empty(0, np.float32)
    mask = np.pad(signal.image > max(signal.floor, signal.usual / 2), 1)
    return factor * climb(blurred(distance_inside(mask), 0.7) * mask).peaks[1:]


def gathered(images: Sequence[NDArray], measure: Callable[[NDArray], NDArray]) -> NDArray:
    """Measures of nuclei, from as many images as it takes."""
    values = np.empty(0)
    for count, image in enumerate(images):
        if count >= ENOUGH_FIELDS and len(values) >= ENOUGH_NUCLEI:
            break
        values = np.append(values, measure(image))
    return values


def estimate_diameter(images: Sequence[NDArray]) -> float | None:
    """The diameter in pixels of a disc with a usual nucleus's area, or None if the images hold no nuclei."""
    radii = gathered(images, inscribed_radii)
    if not len(radii := radii[radii > 1]):
        return None
    # Weighting by size keeps many specks from outvoting fewer nuclei.
    rough = max(SMALLEST_DIAMETER, 2.5 * weighted_median(radii, radii))
    areas = gathered(images, lambda image: np.bincount(find_nuclei(image, rough).ravel())[1:])
    if not areas.any():
        return None
    diameters = 2 * np.sqrt(areas / np.pi)
    return round(max(SMALLEST_DIAMETER, weighted_median(diameters, diameters)), 1)
