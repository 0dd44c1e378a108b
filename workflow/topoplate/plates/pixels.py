"""Small operations on images that every stage shares."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]
Mask = NDArray[np.bool_]
Labels = NDArray[np.integer]  # 0 is background
Shape = tuple[int, int]


def resized(image: NDArray, shape: tuple[int, ...]) -> Image:
    """By area when shrinking, so that nothing thin is lost; linearly when growing."""
    if image.shape == tuple(shape):
        return np.asarray(image, np.float32)
    method = cv2.INTER_AREA if shape[0] <= image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(np.asarray(image, np.float32), (shape[1], shape[0]), interpolation=method)


def warp_affine(planes: NDArray, inverse_matrix: NDArray, border_mode: int) -> NDArray:
    """Resample (planes, height, width) linearly. `inverse_matrix` maps an output pixel's (x, y, 1) to the input.

    Coordinates are rounded to 1/32 of a pixel in the fixed-point arithmetic of OpenCV 4's `warpAffine`. OpenCV 5 does
    not round them, which changes the predictions of saved models.
    """
    rows, columns = np.ogrid[: planes.shape[1], : planes.shape[2]]
    coordinate_maps = []
    for per_column, per_row, offset in np.asarray(inverse_matrix, np.float64):
        column_terms = np.rint(1024 * per_column * columns).astype(np.int32)
        row_terms = np.rint(1024 * (per_row * rows + offset)).astype(np.int32) + 16  # half a step, to round to nearest
        steps = row_terms + column_terms
        steps >>= 5
        coordinate_maps.append(np.multiply(steps, 1 / 32, dtype=np.float32))
    return np.stack([cv2.remap(plane, *coordinate_maps, cv2.INTER_LINEAR, borderMode=border_mode) for plane in planes])


def stretched(image: Image) -> Image:
    """From 0 at its darkest to 1 at its brightest."""
    return cv2.normalize(image, None, 0, 1, cv2.NORM_MINMAX)


def projected(planes: NDArray) -> NDArray:
    """A stack's brightest value at each pixel."""
    return planes[0] if len(planes) == 1 else planes.max(axis=0)


def cover(mask: Mask, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """The share of each pixel of a smaller image that a mask covers, from 0 to 255."""
    return cv2.resize(mask.view(np.uint8) * np.uint8(255), (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def resized_labels(labels: NDArray, shape: tuple[int, ...]) -> NDArray:
    return cv2.resize(labels, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


def shrunk_shape(shape: tuple[int, ...], factor: float) -> Shape:
    return max(1, round(shape[0] / factor)), max(1, round(shape[1] / factor))


def shrunk(image: NDArray, factor: float) -> Image:
    return resized(image, shrunk_shape(image.shape, factor))


def blurred(image: Image, sigma: float) -> Image:
    """Gaussian blur. Wide ones are done on a smaller copy, which is as smooth and far cheaper."""
    factor = int(sigma // 3)
    if factor > 1:
        return resized(blurred(shrunk(image, factor), sigma / factor), image.shape)
    return cv2.GaussianBlur(image, (2 * round(3 * sigma) + 1,) * 2, sigma, borderType=cv2.BORDER_REFLECT)


def without_hot_pixels(image: NDArray) -> NDArray:
    """No pixel stays brighter than all of its neighbours."""
    image = image if image.dtype in (np.uint8, np.uint16) else image.astype(np.float32)
    return np.minimum(image, cv2.dilate(image, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)))


def square(side: float) -> NDArray[np.uint8]:
    """A structuring element whose side is the nearest odd number, 3 at least."""
    return np.ones((max(3, int(side) | 1),) * 2, np.uint8)


def thinned(image: NDArray, most: int = 2**16) -> NDArray:
    """Evenly spaced pixels: enough for a histogram."""
    step = max(1, int(np.sqrt(image.size / most)))
    return image[::step, ::step].ravel()


def distance_inside(mask: Mask) -> Image:
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def outlines_apart(labels: Labels, mode: int) -> Sequence[NDArray]:
    """OpenCV's contours of each object, also where it touches another."""
    values = labels if labels.dtype == np.uint16 else labels.astype(np.float32)
    apart = (values > 0) & (cv2.dilate(values, square(3)) == values)
    return cv2.findContours(apart.view(np.uint8), mode, cv2.CHAIN_APPROX_SIMPLE)[0]
