"""Nuclei that lie side by side have no neck for a watershed to find. They show as two notches that face each other."""

from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Labels, outlines_apart
from topoplate.truth.splitting import SMALLEST_PART, usual_area

LEAST_DEPTH = 0.09  # of a notch, in diameters
LEAST_PIXELS_DEEP = 1.3  # anything shallower is the pixel grid
LEAST_PINCH = 0.25  # the two depths together, over the length of the cut between them
LEAST_FACING = 0.3  # the cosine between a notch's direction and the cut
LEAST_CLUMP = 1.1  # of a usual nucleus's area


def notches_of(outline: NDArray, diameter: float) -> list[tuple[int, float, NDArray]]:
    """Each notch's place along the outline, its depth, and the direction in which it points."""
    defects = cv2.convexityDefects(outline, np.sort(cv2.convexHull(outline, returnPoints=False), axis=0))
    least = 256 * max(LEAST_DEPTH * diameter, LEAST_PIXELS_DEEP)  # OpenCV gives depths in 256ths
    if defects is None or len(deep := defects[defects[..., 3] >= least]) < 2:
        return []
    notches = []
    for start, end, place, depth in deep.tolist():
        x, y = outline[end, 0] - outline[start, 0]
        notches.append((place, depth / 256, np.array([y, -x]) / np.hypot(x, y)))
    return notches


def parts_of(outline: NDArray, diameter: float) -> list[NDArray]:
    """Cut where the outline is pinched most, and again in each part."""
    if cv2.contourArea(outline) < LEAST_CLUMP * usual_area(diameter):
        return [outline]
    best, parts = LEAST_PINCH, None
    for (here, depth, inwards), (there, other_depth, other_inwards) in combinations(notches_of(outline, diameter), 2):
        cut = outline[there, 0] - outline[here, 0]
        length = max(np.hypot(*cut), 1)
        pinch, facing = (depth + other_depth) / length, min(cut @ inwards, -cut @ other_inwards) / length
        if facing >= LEAST_FACING and pinch > best:
            first, last = sorted((here, there))
            halves = outline[first : last + 1], np.vstack([outline[last:], outline[: first + 1]])
            if min(map(cv2.contourArea, halves)) >= SMALLEST_PART * usual_area(diameter):
                best, parts = pinch, halves
    return [part for half in parts for part in parts_of(half, diameter)] if parts else [outline]


def cut_at_notches(labels: Labels, diameter: float) -> Labels:
    """In place."""
    number = int(labels.max())
    for outline in outlines_apart(labels, cv2.RETR_EXTERNAL):
        owner = labels[outline[0, 0, 1], outline[0, 0, 0]]
        for part in parts_of(outline, diameter)[1:]:
            left, top, width, height = cv2.boundingRect(part)
            window = labels[top : top + height, left : left + width]
            inside = cv2.fillPoly(np.zeros(window.shape, np.uint8), [part], 1, offset=(-left, -top))
            number += 1
            window[(inside > 0) & (window == owner)] = number
    return labels
