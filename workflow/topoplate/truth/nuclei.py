"""Separate nuclei from a nuclear stain."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.illumination import Gain
from topoplate.plates.pixels import Image, Labels, Mask, blurred, shrunk, square, without_hot_pixels
from topoplate.truth.notches import cut_at_notches
from topoplate.truth.splitting import connected, labels_within, split_nuclei, usual_area
from topoplate.truth.thresholds import Signal, measure_signal

WORKING_DIAMETER = 14  # pixels; larger nuclei are binned to about this size
SMOOTHINGS = (0.04, 0.08, 0.14)  # in diameters; faint nuclei need more before they clear the noise
FEWEST_TO_OUTVOTE = 8  # nuclei
EDGE = 0.5  # a nucleus ends where it falls to this share of its own brightness
SLIVER = 0.14  # in diameters
DIMMEST, BRIGHTEST = 0.5, 3  # of the usual brightness; objects beyond are cut as if they were at the limit


def binning(diameter: float) -> int:
    return max(1, int(diameter / WORKING_DIAMETER))


def working_diameter(diameter: float) -> float:
    return diameter / binning(diameter)


def outshone(signal: Signal, diameter: float) -> Signal:
    """Where a large piece of debris has set the usual brightness, take that of the many nuclei below it instead."""
    small = shrunk(signal.image, 2)
    usual, most = signal.usual, 0
    levels = signal.usual / 2 * 0.4 ** np.arange(6)
    for level in levels[levels >= signal.floor].tolist():
        labels = connected(small > level)
        sizes = np.bincount(labels.ravel()) / usual_area(diameter / 2)
        fitting = (sizes > 0.3) & (sizes < 3)
        count = int(fitting.sum())
        if level == levels[0] and sizes[1:][fitting[1:]].sum() > sizes[1:].sum() / 2:
            break  # most of what is bright has the size of a nucleus
        if level < levels[0] and count >= max(FEWEST_TO_OUTVOTE, 3 * most):
            usual = float(np.median(small[fitting[labels]]))
        most = max(most, count)
    return replace(signal, usual=usual)


def nuclear_signal(image: NDArray, diameter: float, gain: Gain) -> Signal:
    working = working_diameter(diameter)
    small = shrunk(without_hot_pixels(image), binning(diameter))
    attempts = (measure_signal(small, max(0.5, smoothing * working), 6 * working, gain) for smoothing in SMOOTHINGS)
    signal = next(attempts)
    # Smoothing helps against noise, and not against a cloudy background.
    while not signal.is_clear and (smoother := next(attempts, signal)).floor < 0.85 * signal.floor:
        signal = smoother
    return outshone(signal, working) if signal.usual else signal


def relative_brightness(signal: Signal, diameter: float) -> Image:
    """The signal as a share of the nearest nucleus's brightness, so that dim and bright ones get true outlines."""
    nearby = cv2.dilate(blurred(signal.image, diameter / 10), square(0.3 * diameter))
    least = max(DIMMEST * signal.usual, signal.floor / EDGE, 1e-20)
    return signal.image / blurred(nearby.clip(least, max(least, BRIGHTEST * signal.usual)), diameter / 10)


def without_small_holes(mask: Mask, largest: float) -> Mask:
    """Nucleoli take up little stain. Gaps between nuclei are mostly larger, and stay."""
    contours, hierarchy = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return mask
    holes = [
        c for c, links in zip(contours, hierarchy[0], strict=True) if links[3] >= 0 and cv2.contourArea(c) < largest
    ]
    return cv2.fillPoly(mask.astype(np.uint8), holes, 1).view(np.bool_)


def without_slivers(labels: Labels, margin: int) -> Labels:
    """In place. What lies wholly in the margin is the rim or the glow of a nucleus outside the field."""
    if 0 < 2 * margin < min(labels.shape):
        inner = labels[margin:-margin, margin:-margin]
        reaching = np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])
        for strip in (labels[:margin], labels[-margin:], labels[:, :margin], labels[:, -margin:]):
            strip[~np.isin(strip, reaching)] = 0
    return labels


def label_above_edge(brightness: Image, diameter: float, shape: tuple[int, ...]) -> Labels:
    """Separate nuclei at full size, from a binned image that is about 1 inside them. `diameter` is in its pixels."""
    mask = without_small_holes(brightness > EDGE, usual_area(diameter) / 10)
    brightness = np.where(mask & (brightness <= EDGE), np.float32(0.7), brightness)  # a filled hole is no seam
    # In bytes, enlarging costs a third. Values above 1 are cut off, and lie far from any edge.
    enlarged = cv2.resize(cv2.convertScaleAbs(brightness.clip(0), alpha=255), shape[::-1])
    labels = labels_within(split_nuclei(mask, diameter, brightness), enlarged >= 255 * EDGE)
    diameter *= shape[0] / len(mask)
    return without_slivers(cut_at_notches(labels, diameter), round(SLIVER * diameter))


def nuclei_in(signal: Signal, diameter: float, shape: tuple[int, ...]) -> Labels:
    if not signal.usual:
        return np.zeros(shape, np.uint16)
    working = working_diameter(diameter)
    return label_above_edge(relative_brightness(signal, working), working, shape)


def find_nuclei(image: NDArray, diameter: float, gain: Gain = Gain()) -> Labels:
    """Label the nuclei of one field. `diameter` is a usual nucleus's, in pixels."""
    return nuclei_in(nuclear_signal(image, diameter, gain), diameter, image.shape)
