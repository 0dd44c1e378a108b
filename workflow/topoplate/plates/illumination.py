"""Uneven light: a background that each field adds, and a gain that the optics give a whole plate.

The gain is read from how bright the stained objects are across the field, not from the background.
It therefore needs no dark frame, and a camera's offset cannot change it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Mask, blurred, resized, shrunk, square

BLOCKS = 12  # per side
PRIOR_SPREAD = 0.25  # of each coefficient of the log gain; 2:1 vignetting has coefficients of 0.35
GAIN_LIMITS = (1 / 3, 3)
TERMS = 5


def opened(image: Image, side: float, border: int) -> Image:
    margin = len(element := square(side))
    padded = cv2.copyMakeBorder(image, margin, margin, margin, margin, border)
    return cv2.morphologyEx(padded, cv2.MORPH_OPEN, element)[margin:-margin, margin:-margin]


def without_background(image: Image, window: float) -> Image:
    """Subtract everything wider than `window` pixels."""
    factor = max(1.0, window / 16)
    coarse = blurred(shrunk(image, factor), 0.7)
    side = window / factor
    # An opening would cut the top off the dome that vignetting makes, so the dome goes first.
    rough = opened(coarse, 0.4 * side, cv2.BORDER_REFLECT)
    dome = trend(rough.clip(max=3 * np.median(rough) - 2 * rough.min()))  # without large debris
    # Continuing the edge keeps a glow that rises towards it as background. It would also swallow a nucleus in a
    # corner, which the narrower, mirrored opening gives back.
    continued = opened(coarse - dome, side, cv2.BORDER_REPLICATE)
    mirrored = opened(coarse - dome, 0.4 * side, cv2.BORDER_REFLECT)
    return image - resized(dome + blurred(np.minimum(continued, mirrored), 1.5), image.shape)


def quadratic_terms(blocks: int) -> NDArray[np.float64]:
    """x, y, xy, x² and y² at the centres of a square grid that spans -1 to 1. The squares are centred."""
    y, x = np.meshgrid(*[(np.arange(blocks) + 0.5) * 2 / blocks - 1] * 2, indexing="ij")
    return np.stack([x, y, x * y, x**2 - 1 / 3, y**2 - 1 / 3], axis=-1)


def trend(image: Image) -> Image:
    """The quadratic surface that fits an image best."""
    terms = np.dstack([np.ones((32, 32)), quadratic_terms(32)]).reshape(-1, 1 + TERMS)
    coefficients = np.linalg.lstsq(terms, resized(image, (32, 32)).ravel())[0]
    return resized(coefficients[0] + quadratic_terms(128) @ coefficients[1:], image.shape)


@lru_cache(maxsize=8)
def gain_surface(coefficients: tuple[float, ...], shape: tuple[int, ...]) -> Image:
    return resized(np.exp(quadratic_terms(64) @ coefficients).clip(*GAIN_LIMITS), shape)


@dataclass(frozen=True)
class Gain:
    """The exponential of a quadratic surface over the field. The default is even light."""

    coefficients: tuple[float, ...] = (0.0,) * TERMS

    def surface(self, shape: tuple[int, ...]) -> Image:
        return gain_surface(self.coefficients, shape)


def fit_gain(fields: Iterable[tuple[Image, Mask]]) -> Gain:
    """Fit to (signal above background, foreground) pairs.

    The fit is Bayesian: with few fields or few cells it stays near even light, and leaves the cells' own
    differences in the image.
    """
    terms, logs = [], []
    for signal, foreground in fields:
        cover = resized(foreground, (BLOCKS, BLOCKS))
        total = resized(signal * foreground, (BLOCKS, BLOCKS))
        used = (cover > cover.max() / 10) & (total > 0)
        if used.sum() < TERMS + 1:
            continue
        brightness = np.log(total[used] / cover[used])
        # Wells stain differently, so only differences within a field count. Clipping tames debris.
        brightness = (brightness - np.median(brightness)).clip(-1, 1)
        positions = quadratic_terms(BLOCKS)[used]
        logs.append(brightness - brightness.mean())
        terms.append(positions - positions.mean(axis=0))
    if not terms:
        return Gain()
    design, response = np.concatenate(terms), np.concatenate(logs)
    residuals = response - design @ np.linalg.lstsq(design, response)[0]
    # Neighbouring blocks share cells, so about four of them carry one observation.
    variance = 4 * (residuals @ residuals + 0.05) / max(1, len(response) - TERMS - len(terms))
    precision = design.T @ design + np.eye(TERMS) * variance / PRIOR_SPREAD**2
    return Gain(tuple(np.linalg.solve(precision, design.T @ response).round(4).tolist()))
