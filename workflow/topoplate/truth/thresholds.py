"""Where a stain is: the default rule, and the dissertation's two."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.illumination import Gain, without_background
from topoplate.plates.pixels import Image, Mask, blurred, thinned

NOISE_FLOOR = 4  # in standard deviations of the background
BRIGHTEST_SHARE = 0.05


@dataclass(frozen=True)
class Signal:
    """A stain with the background at zero and the light evened out."""

    image: Image
    floor: float  # anything below may be noise
    usual: float  # the brightness of a typical stained pixel; 0 in an empty field

    @property
    def is_clear(self) -> bool:
        return self.usual >= 3 * self.floor


def otsu(values: NDArray) -> float:
    low, high = float(values.min()), float(values.max())
    if low == high:
        return high
    levels = ((values - low) * (255 / (high - low))).astype(np.uint8)
    return low + (cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0] + 1) * (high - low) / 255


def background_level(values: NDArray) -> tuple[float, float]:
    """Centre and spread of the background, which is the densest stretch of the histogram's dark side."""
    ordered = np.sort(values)
    span = max(1, len(ordered) // 6)
    darker = ordered[: max(span + 1, 3 * len(ordered) // 4)]
    start = int(np.argmin(darker[span:] - darker[:-span])) if len(darker) > span else 0
    centre = float(darker[min(start + span // 2, len(darker) - 1)])
    # Stain only adds light, so what lies below the centre is noise alone.
    return centre, centre - float(np.quantile(ordered[ordered <= centre], 0.32))


def measure_signal(image: Image, sigma: float, window: float, gain: Gain) -> Signal:
    """Smooth by `sigma`, remove background wider than `window`, and find the levels of noise and stain."""
    smooth = without_background(blurred(image - image.min(), sigma), window)
    centre, noise = background_level(thinned(smooth))
    smooth -= centre
    # Without noise, what is left of the background is the floor.
    floor = max(NOISE_FLOOR * noise, 0.02 * float(np.ptp(np.quantile(thinned(image), [0, 0.5]))))
    # Smoothing averages fewer pixels at the edge, and the gain lifts the corners, so noise there proves nothing.
    edge = min(math.ceil(2 * sigma), (min(smooth.shape) - 1) // 2)
    is_empty = smooth[edge : len(smooth) - edge, edge : smooth.shape[1] - edge].max() <= 1.5 * floor
    smooth /= gain.surface(smooth.shape)
    stained = smooth[smooth > 1.5 * floor]
    if is_empty or not stained.size:
        return Signal(smooth, floor, 0.0)
    stained = stained[:: 1 + stained.size // 2**15]
    # Each pixel votes by the root of its brightness: wide dim halos and small saturated debris are both outvoted.
    ordered = np.sort(stained)
    votes = np.cumsum(np.sqrt(np.minimum(ordered, np.quantile(ordered, 0.9))), dtype=np.float64)
    usual = ordered[np.searchsorted(votes, votes[-1] / 2)]
    for _ in range(3):
        usual = np.median(ordered[ordered > usual / 3])
    return Signal(smooth, floor, float(usual))


def brightest_share(image: NDArray) -> Mask:
    """The dissertation's second rule. It marks 5% of any field, so it is given only fields that hold something."""
    return image > np.quantile(thinned(image, 2**20), 1 - BRIGHTEST_SHARE)


def above_byte_level(image: NDArray, level: int) -> Mask:
    """The dissertation's first rule: scale to 0-255, and cut at a level."""
    low, high = float(image.min()), float(image.max())
    return image >= low + (level + 1) * (high - low) / 255


def organelle_signal(image: NDArray, gain: Gain) -> Signal:
    """Cytoplasm can fill much of a field, so only what is very wide counts as background."""
    return measure_signal(image.astype(np.float32), 1, max(64, min(image.shape) / 2), gain)
