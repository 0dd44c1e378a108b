"""Nuclei as points in the plane, (x, y) in pixels."""

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import shrunk

RESIZE_SIDE = 64


def resize_cell(mask: NDArray) -> float:
    """The side of a cell of the 64 x 64 grid. Other shapes keep square cells."""
    return max(max(mask.shape) / RESIZE_SIDE, 1)


def resize_cloud(mask: NDArray) -> NDArray[np.float64]:
    """The centre of every cell of that grid that holds any nucleus."""
    cell = resize_cell(mask)
    return (np.argwhere(shrunk(mask, cell) > 0)[:, ::-1] + 0.5) * cell - 0.5


def contour_cloud(nuclei: NDArray) -> NDArray[np.float64]:
    """The centroid of every nucleus."""
    return nuclei[:, :2].astype(np.float64)
