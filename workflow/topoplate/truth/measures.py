"""Measures of labelled nuclei."""

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Labels
from topoplate.truth.splitting import usual_area

MEASURES = ("x_px", "y_px", "area_px", "length_px", "width_px", "nucleus")
AREA = MEASURES.index("area_px")
DEBRIS_AREA, DEBRIS_BRIGHTNESS = 6, 6  # times that of a usual nucleus


def measure_nuclei(labels: Labels) -> NDArray[np.float32]:
    """A row of MEASURES for each nucleus: its centroid, its area, the axes of an ellipse like it, and its label."""
    # Summing runs of equal pixels visits each row of a nucleus once, instead of each pixel.
    flat, width = labels.ravel(), labels.shape[1]
    is_start = np.append(True, flat[1:] != flat[:-1])
    is_start[::width] = True
    starts = np.flatnonzero(is_start)
    inside = flat[starts] > 0
    starts, lengths = starts[inside], np.diff(starts, append=flat.size)[inside]
    names, owners = np.unique(flat[starts], return_inverse=True)
    rows, columns = np.divmod(starts, width)
    middles, area = columns + (lengths - 1) / 2, np.bincount(owners, lengths)
    moments = middles, rows, middles**2 + (lengths**2 - 1) / 12, rows**2, middles * rows
    x, y, xx, yy, xy = (np.bincount(owners, lengths * moment) / area for moment in moments)
    mean, half_range = (xx - x**2 + yy - y**2) / 2, np.hypot((xx - x**2 - yy + y**2) / 2, xy - x * y)
    axes = 4 * np.sqrt(np.clip([mean + half_range, mean - half_range], 0, None))
    return np.column_stack([x, y, area, *axes, names]).astype(np.float32)


def debris_share(nuclei: NDArray, overview: Image, shape: tuple[int, ...], diameter: float) -> float:
    """The share of the labelled area that is far too large or too bright for a nucleus."""
    if not len(nuclei):
        return 0.0
    x, y, area = nuclei.T[:3]
    at_centre = overview[(y * len(overview) / shape[0]).astype(int), (x * overview.shape[1] / shape[1]).astype(int)]
    odd = (area > DEBRIS_AREA * usual_area(diameter)) | (at_centre > DEBRIS_BRIGHTNESS)
    return float(area[odd].sum() / area.sum())
