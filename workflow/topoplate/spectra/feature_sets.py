"""Spectra as vectors. Widths are in /cm, so that they mean the same at any step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks, peak_prominences

from topoplate.classification.candidates import FeatureSet
from topoplate.spectra.collection import Spectra, as_objects
from topoplate.topology.vectorisers import DiagramVectors

SMOOTHING = 6
BAND_WIDTHS = (16, 32, 64, 128)  # each overlaps the next of its width by three quarters


def smooth_rows(axis: NDArray, rows: NDArray, order: int = 0) -> NDArray:
    return gaussian_filter1d(rows, SMOOTHING / (axis[1] - axis[0]), order=order, mode="nearest")


def every_few(axis: NDArray, rows: NDArray) -> NDArray:
    """After smoothing, closer points say nothing new."""
    return rows[:, :: max(1, int(SMOOTHING / (axis[1] - axis[0])))]


def band_persistence(axis: NDArray, rows: NDArray) -> tuple[NDArray, NDArray]:
    """The longest bar of each band's sublevel sets, and the bands' centres.

    That bar is born at the band's lowest point, and ends when the level passes its highest.
    """
    smooth, bars, centres = smooth_rows(axis, rows), [], []
    for width in BAND_WIDTHS:
        points = int(np.clip(round(width / (axis[1] - axis[0])), 2, len(axis)))
        every = max(1, points // 4)
        bars.append(np.ptp(sliding_window_view(smooth, points, axis=1)[:, ::every], axis=2))
        centres.append(sliding_window_view(axis, points)[::every].mean(axis=1))
    return np.hstack(bars), np.concatenate(centres)


def persistence_at_peaks(row: NDArray) -> NDArray:
    """How far the level falls before each peak joins a higher one, or an end of the axis. 0 between the peaks."""
    lifespans, peaks = np.zeros_like(row), find_peaks(row)[0]
    lifespans[peaks] = peak_prominences(row, peaks)[0]
    return lifespans


def peak_persistence(axis: NDArray, rows: NDArray) -> NDArray:
    """Of the peaks and then the valleys, each spread about its place. The root lets small peaks be heard."""
    lifespans = (np.apply_along_axis(persistence_at_peaks, 1, sign * smooth_rows(axis, rows)) for sign in (1, -1))
    return np.hstack([every_few(axis, smooth_rows(axis, np.sqrt(own))) for own in lifespans])


VECTORS = {
    "spectrum": lambda axis, rows: rows,
    "slope": lambda axis, rows: every_few(axis, smooth_rows(axis, rows, order=1)),
    "band_persistence": lambda axis, rows: band_persistence(axis, rows)[0],
    "peak_persistence": peak_persistence,
}


def rips_columns(spectra: Spectra, dimensions: str) -> NDArray:
    diagrams = np.reshape(spectra.with_diagrams().diagrams, (-1, 2))  # type: ignore[arg-type]
    if dimensions == "fused":
        return as_objects([np.vstack(pair) for pair in diagrams], (-1, 1))
    return diagrams[:, {"h0": [0], "h1": [1], "concat": [0, 1]}[dimensions]]


def feature_set(name: str, spectra: Spectra) -> FeatureSet:
    """With a row for each version of each spectrum."""
    if name in VECTORS:
        return FeatureSet(lambda: VECTORS[name](spectra.axis, spectra.intensities.reshape(-1, len(spectra.axis))))
    _, kind, resolution, *bandwidth, dimensions = name.split("_")
    vectors = DiagramVectors(kind, int(resolution), *map(float, bandwidth))
    return FeatureSet(lambda: rips_columns(spectra, dimensions), vectors)
