"""A nucleus as a small picture of a fixed size, scale and brightness."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_fill_holes

from topoplate.plates.pixels import Image, Mask, blurred, distance_inside, resized, warp_affine

SIDE, DIAMETER = 64, 42  # of a crop, and of a resting nucleus in it
ZERO, UNIT = 50, 100  # a crop's bytes for its background, and from there to its nucleus's brightness
MIDDLE = (SIDE - 1) / 2
RADII = np.hypot(*(np.mgrid[:SIDE, :SIDE] - MIDDLE))


def crop_at(image: Image, x: float, y: float, side: float) -> NDArray[np.uint8]:
    """Gain and offset drop out."""
    small = resized(cv2.getRectSubPix(image, (round(side),) * 2, (x, y)), (SIDE, SIDE))
    smooth = blurred(small, 2)
    low, high = np.quantile(smooth, 0.1), np.quantile(smooth[RADII < DIAMETER / 2], 0.95)
    return (ZERO + UNIT * (small - low) / max(high - low, 1e-20)).clip(0, 255).round().astype(np.uint8)


class Nucleus:
    """The views of a crop that descriptors share."""

    def __init__(self, crop: NDArray[np.uint8]) -> None:
        self.image: Image = ((crop - float(ZERO)) / UNIT).astype(np.float32)
        self.stained: Mask = blurred(self.image, 2) > 0.4

    @cached_property
    def mask(self) -> Mask:
        """What lies in the middle. In anaphase that may be two pieces."""
        labels = cv2.connectedComponents(self.stained.view(np.uint8))[1]
        central = np.bincount(labels.ravel(), (np.exp(-((RADII / 12) ** 2)) * self.stained).ravel())
        own = binary_fill_holes((central > 0.25 * central.max())[labels])
        return own if own.sum() > 8 else RADII < DIAMETER / 4

    @cached_property
    def alone(self) -> Image:
        """With its neighbours and the background faded out."""
        outside = distance_inside(~self.mask)
        nearer = distance_inside(self.mask | ~self.stained) > outside
        return self.image * ((7 - outside) / 4).clip(0, 1) * nearer

    @cached_property
    def aligned(self) -> Image:
        """Centred, with its long axis level."""
        moments = cv2.moments((blurred(self.alone, 1).clip(1e-3) * self.mask).astype(np.float32))
        x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        angle = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])) / 2
        turn = cv2.getRotationMatrix2D((x, y), angle, 1) + np.array([[0, 0, MIDDLE - x], [0, 0, MIDDLE - y]])
        return warp_affine(self.alone[None], cv2.invertAffineTransform(turn), cv2.BORDER_CONSTANT)[0]
