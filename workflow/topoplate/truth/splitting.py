"""Splitting touching nuclei: a watershed whose basins merge unless a real neck parts them."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Labels, Mask, blurred, distance_inside, resized_labels, square

NECK = 0.83  # two peaks are two nuclei when the pass between them is below this share of the lower one
SMALLEST_PART = 0.25  # of a usual nucleus's area; anything smaller stays with its neighbour
SMALLEST_NUCLEUS = 0.05  # of a usual nucleus's area; anything smaller is a speck


def usual_area(diameter: float) -> float:
    return np.pi * diameter**2 / 4


class Basins(NamedTuple):
    """Images are flat, with a border of zeros. Most pixels are background, so work is done on a list of the others."""

    pixels: NDArray[np.intp]
    width: int
    relief: Image
    numbers: NDArray[np.int32]  # of the peak that each pixel climbs to, from 1
    peaks: Image  # their heights, after a 0


def climb(relief: Image) -> Basins:
    """Vectorised over pixels, this is several times faster than a flooding watershed."""
    heights, width = np.pad(relief, 1).ravel(), relief.shape[1] + 2
    pixels = np.flatnonzero(heights > 0)
    best, uphill = heights[pixels], pixels.copy()
    for offset in (-width, -1, 1, width, -width - 1, -width + 1, width - 1, width + 1):
        neighbours = heights[beside := pixels + offset]
        np.copyto(uphill, beside, where=neighbours > best)
        best = np.maximum(best, neighbours)
    numbers = np.zeros(heights.size, np.int32)
    numbers[pixels] = np.arange(len(pixels), dtype=np.int32)
    step = numbers[uphill].astype(np.intp)
    while not np.array_equal(further := step[step], step):
        step = further
    is_peak = uphill == pixels
    numbers[pixels] = np.cumsum(is_peak, dtype=np.int32)[step]
    return Basins(pixels, width, heights, numbers, np.append(np.float32(0), heights[pixels[is_peak]]))


def passes(basins: Basins) -> list[tuple[int, int, float]]:
    """(basin, basin, height) of the highest pass between each pair of neighbouring basins, highest first."""
    count, own = len(basins.peaks), basins.numbers[basins.pixels]
    pairs, heights = [], []
    for step in (1, basins.width):
        other = basins.numbers[basins.pixels + step]
        here = np.flatnonzero((other != own) & (other > 0))
        a, b, pixels = own[here].astype(np.int64), other[here], basins.pixels[here]
        pairs.append(np.minimum(a, b) * count + np.maximum(a, b))
        heights.append(np.minimum(basins.relief[pixels], basins.relief[pixels + step]))
    pair, height = np.concatenate(pairs), np.concatenate(heights)
    order = np.argsort(-height, kind="stable")
    highest = order[np.sort(np.unique(pair[order], return_index=True)[1])]
    first, second = np.divmod(pair[highest], count)
    return list(zip(first.tolist(), second.tolist(), height[highest].tolist(), strict=True))


def merge_basins(basins: Basins, diameter: float) -> NDArray[np.int32]:
    """The nucleus that each basin belongs to, numbered from 1; 0 for specks."""
    owner = list(range(len(basins.peaks)))
    height = basins.peaks.tolist()
    area = np.bincount(basins.numbers[basins.pixels], minlength=len(owner)).tolist()

    def root(basin: int) -> int:
        while owner[basin] != basin:
            owner[basin] = owner[owner[basin]]
            basin = owner[basin]
        return basin

    smallest_part = SMALLEST_PART * usual_area(diameter)
    borders = passes(basins)
    # Sizes are judged only once the shallow passes are gone.
    for least_area in (0, smallest_part):
        for first, second, level in borders:
            low, high = sorted((root(first), root(second)), key=height.__getitem__)
            if low != high and (level > NECK * height[low] or min(area[low], area[high]) < least_area):
                owner[low] = high
                area[high] += area[low]
    roots = np.array([root(basin) for basin in range(len(owner))])
    kept = (roots == np.arange(len(roots))) & (np.array(area) >= SMALLEST_NUCLEUS * usual_area(diameter))
    kept[0] = False
    return (np.cumsum(kept, dtype=np.int32) * kept)[roots]


def split_nuclei(mask: Mask, diameter: float, brightness: Image) -> Labels:
    """Label the nuclei of a mask. `brightness` (about 1 inside nuclei) lets dark seams part them too."""
    relief = distance_inside(mask) * np.sqrt(brightness.clip(0.05, 1))  # the root, lest speckles pass for seams
    basins = climb(blurred(relief, max(0.6, diameter / 20)) * mask)
    labels = np.zeros_like(basins.numbers)
    labels[basins.pixels] = merge_basins(basins, diameter)[basins.numbers[basins.pixels]]
    return labels.reshape(-1, basins.width)[1:-1, 1:-1].copy()


def labels_within(labels: Labels, mask: Mask) -> Labels:
    """Carry labels found on a smaller copy over to the full-size mask, whose outline is finer."""
    small: NDArray = labels.astype(np.uint16 if labels.max() < 2**16 else np.float32)
    if labels.shape != mask.shape:
        grown = cv2.copyTo(small, (small > 0).view(np.uint8), cv2.dilate(small, square(3)))
        small = resized_labels(grown, mask.shape) * mask
    return small.astype(np.int32) if small.dtype == np.float32 else small


def connected(mask: Mask) -> Labels:
    """Label a mask without splitting anything."""
    return cv2.connectedComponents(mask.view(np.uint8))[1]
