"""Where brightfield lies against the stain.

Lenses magnify colours slightly differently, which moves nuclei by a pixel or two between channels. A network that
trains on flipped crops cannot learn that, so it is measured and undone.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, blurred, warp_affine

MOST_SHIFT = 5  # pixels as the network sees them; a larger fit has locked on to something else


@dataclass(frozen=True)
class Registration:
    """An affine map from the stain to brightfield, row by row, in shares of the field's width and height."""

    terms: tuple[float, ...] = (1, 0, 0, 0, 1, 0)

    def in_pixels(self, shape: tuple[int, ...]) -> NDArray[np.float64]:
        return np.reshape(self.terms, (2, 3)) * scales(shape)

    def to_stain(self, planes: NDArray) -> NDArray:
        """Move (planes, height, width) from where brightfield shows them to where the stain does."""
        return planes if self == Registration() else warp(planes, self.in_pixels(planes.shape[1:]))

    def crop_to_brightfield(self, crop: NDArray, centre: NDArray, shape: tuple[int, ...]) -> NDArray:
        """The other way, for a crop about (x, y) of a field. Over so small a part the map is a plain shift."""
        shift = self.in_pixels(shape) @ [*centre, 1] - centre
        return crop if self == Registration() else warp(crop, np.column_stack([np.eye(2), -shift]))


def scales(shape: tuple[int, ...]) -> NDArray[np.float64]:
    height, width = shape
    return np.outer([width, height], [1 / width, 1 / height, 1])


def warp(planes: NDArray, matrix: NDArray) -> NDArray:
    return warp_affine(planes, matrix, cv2.BORDER_REPLICATE)


def fit_registration(fields: Iterable[tuple[Image, Image]]) -> Registration:
    """The median fit over pairs of (truth, prediction). Fields with too little to go by are passed over."""
    fits = []
    for truth, predicted in fields:
        with suppress(cv2.error):
            start = np.eye(2, 3, dtype=np.float32)
            fit = cv2.findTransformECC(blurred(truth, 1), blurred(predicted, 1), start, cv2.MOTION_AFFINE)[1]
            corners = [(x, y, 1) for x in (0, truth.shape[1]) for y in (0, truth.shape[0])]
            if np.abs((fit - np.eye(2, 3)) @ np.transpose(corners)).max() <= MOST_SHIFT:
                fits.append(fit / scales(truth.shape))
    return Registration(tuple(np.median(fits, axis=0).ravel().round(6).tolist())) if fits else Registration()
