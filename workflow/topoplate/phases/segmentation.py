"""Nuclei in a movie's frames. Dividing ones are lumpy, and must not be split along their lumps."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import maximum

from topoplate.plates.illumination import Gain
from topoplate.plates.pixels import Labels, blurred, distance_inside, shrunk, without_hot_pixels
from topoplate.truth.diameter import estimate_diameter
from topoplate.truth.nuclei import EDGE, nuclear_signal, relative_brightness, without_small_holes, working_diameter
from topoplate.truth.splitting import split_nuclei, usual_area

SMOOTHING = 0.06  # in diameters
SMALLEST = 0.1  # of a usual nucleus's area; a set of chromosomes in anaphase is larger
FEWEST_BODIES, LARGER_THAN_CLUTTER = 3, 1.8


@dataclass(frozen=True)
class Scale:
    diameter: float
    cluttered: bool = False  # with many dim specks, such as yolk or stained cytoplasm


def without_padding(frame: NDArray) -> NDArray:
    """Correcting drift leaves black rows and columns, beside which the background would stand out."""
    rows, columns = frame.max(axis=1) > frame.min(), frame.max(axis=0) > frame.min()
    if (rows.all() and columns.all()) or not rows.any():
        return frame
    return np.where(rows[:, None] & columns, frame, np.quantile(frame[rows][:, columns], 0.2).astype(frame.dtype))


def above_clutter(frame: NDArray, sigma: float) -> NDArray:
    """0 up to 0.4 of the way from the median to the brightest, and 1 there."""
    smooth = blurred(without_hot_pixels(frame).astype(np.float32), sigma)
    low, high = np.quantile(smooth, [0.5, 0.999])
    return ((smooth - low) / max(high - low, 1e-20) - 0.4).clip(0).astype(np.float32) / 0.6


def bright_bodies(frame: NDArray, speck: float) -> NDArray:
    """The diameters of the brightest objects, judged by their thickness."""
    count, labels = cv2.connectedComponents((mask := above_clutter(frame, speck / 5) > 0).view(np.uint8))
    return 2.5 * np.asarray(maximum(distance_inside(mask), labels, np.arange(1, count)))


def scale_of(frames: Sequence[NDArray], diameter: float | None) -> Scale | None:
    """None without nuclei. Where several bright bodies are far thicker than most objects, most are clutter."""
    if not (usual := estimate_diameter(frames)):
        return Scale(diameter) if diameter else None
    bodies = np.concatenate([bright_bodies(frame, usual) for frame in frames])
    large = bodies[bodies > LARGER_THAN_CLUTTER * usual]
    if len(large) >= 0.75 * FEWEST_BODIES * len(frames) and (large**2).sum() > (bodies**2).sum() / 2:
        return Scale(diameter or float(np.median(large)), cluttered=True)
    return Scale(diameter or usual)


def frame_labels(frame: NDArray, scale: Scale) -> Labels:
    """On a binned copy: a threshold at half of each nucleus's brightness, and a watershed seeded in its middle."""
    working = working_diameter(scale.diameter)
    if scale.cluttered:
        mask = shrunk(above_clutter(frame, scale.diameter / 10), scale.diameter / working) > 0.02
    else:
        smooth = blurred(without_hot_pixels(frame).astype(np.float32), SMOOTHING * scale.diameter)
        signal = nuclear_signal(smooth, scale.diameter, Gain())
        mask = relative_brightness(signal, working) > EDGE if signal.usual else np.zeros(signal.image.shape, bool)
    mask = without_small_holes(mask, usual_area(working) / 4)
    labels = split_nuclei(mask, working, np.ones(mask.shape, np.float32))
    kept = np.bincount(labels.ravel()) >= SMALLEST * usual_area(working)
    kept[0] = False
    return (np.cumsum(kept) * kept)[labels]


def nuclei_table(labels: Labels, shape: tuple[int, ...]) -> pd.DataFrame:
    """Centres and areas in the frame's own pixels."""
    rows, columns = np.nonzero(labels)
    numbers, (tall, wide) = labels[rows, columns] - 1, np.divide(shape, labels.shape)
    areas = np.bincount(numbers)
    on_border = (rows == 0) | (columns == 0) | (rows == len(labels) - 1) | (columns == labels.shape[1] - 1)
    x, y = ((np.bincount(numbers, own) / areas + 0.5) * side - 0.5 for own, side in ((columns, wide), (rows, tall)))
    return pd.DataFrame({"x": x, "y": y, "area": areas * tall * wide, "at_edge": np.bincount(numbers, on_border) > 0})
