"""Crops as vectors. Our own do not depend on which way a nucleus lies. To add one, add an entry."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.phases.crops import Nucleus
from topoplate.phases.paper_descriptors import gist, hog, pixels, sift
from topoplate.plates.pixels import blurred, square
from topoplate.topology.diagrams import cubical_diagrams
from topoplate.topology.statistics import barcode_statistics

TEXTURE_SCALES, SHAPE_LEVELS, BAR_SCALES = (0.7, 1, 1.5, 2.2, 3.3), (0.25, 0.4, 0.55, 0.7, 0.85), (0.7, 1.5, 3)


def texture(nucleus: Nucleus) -> NDArray:
    """Mean, spread and skew of brightness, grain, ridges and edges, in the whole nucleus and in its core."""
    maps = []
    for sigma in TEXTURE_SCALES:
        smooth = blurred(nucleus.image, sigma)
        dx, dy, dxx, dyy, dxy = (cv2.Sobel(smooth, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1)))
        grain = smooth - blurred(nucleus.image, 1.6 * sigma)
        maps += [smooth, grain, cv2.magnitude((dxx - dyy) / 2, dxy), cv2.magnitude(dx, dy)]
    stacked, core, moments = np.array(maps), cv2.erode(nucleus.mask.view(np.uint8), square(7)) > 0, []
    for part in (core if core.sum() > 20 else nucleus.mask, nucleus.mask):
        values = stacked[:, part]
        mean, spread = values.mean(axis=1), values.std(axis=1) + 1e-5
        scores = (values - mean[:, None]) / spread[:, None]
        moments += [mean, np.log(spread), (scores * scores * scores).mean(axis=1)]
    return np.concatenate(moments)


def shape(nucleus: Nucleus) -> NDArray:
    """Size, axes and solidity of what is brighter than each of several levels."""
    smooth, measures = blurred(nucleus.image, 1.5) * cv2.dilate(nucleus.mask.view(np.uint8), square(5)), []
    for level in SHAPE_LEVELS:
        mask = (smooth >= min(level, smooth.max())).view(np.uint8)
        moments = cv2.moments(mask)
        area, scatter = moments["m00"], [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
        narrow, long = np.linalg.eigvalsh(scatter) / area + 0.1
        hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask))) + 1
        measures += [*np.log([area, narrow, long, narrow / long]), min(area / hull, 1.2), area / np.sqrt(narrow * long)]
    return np.array(measures)


def long_bars(nucleus: Nucleus) -> NDArray:
    """How many lumps and holes stand out as a level falls, and by how much."""
    measures = []
    for bars in (bars for sigma in BAR_SCALES for bars in cubical_diagrams(-blurred(nucleus.alone, sigma))):
        lifespans = np.append(np.sort(bars[:, 1] - bars[:, 0])[::-1], np.zeros(3))
        counts = [(lifespans > least).sum() for least in (0.1, 0.2, 0.35)]
        measures += [*lifespans[:3], lifespans.sum(), lifespans @ lifespans, *counts]
    return np.sqrt(measures)


def cubical_statistics(nucleus: Nucleus) -> NDArray:
    return np.concatenate([barcode_statistics(bars) for bars in cubical_diagrams(-blurred(nucleus.alone, 0.7))])


DESCRIPTORS: dict[str, list[Callable[[Nucleus], NDArray]]] = {
    "chromatin_topology": [texture, shape, long_bars],
    "chromatin": [texture, shape],
    "topology": [cubical_statistics, long_bars],
    "pixels_54": [partial(pixels, shape=(6, 9))],
    "pixels_256": [partial(pixels, shape=(16, 16))],
    "hog": [hog],
    "sift": [sift],
    "gist": [gist],
}


def describe(crops: NDArray[np.uint8], descriptor: str) -> NDArray[np.float32]:
    parts = DESCRIPTORS[descriptor]
    return np.array([np.concatenate([part(own) for part in parts], dtype=np.float32) for own in map(Nucleus, crops)])
