"""A diagram cut into bands of its filtration, so that each scale can be asked what it knows."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

SPACINGS = (0, 1, 1.5, 2.25, 3.5, 5, np.inf)
# In radii of a usual nucleus. Texture is in usual brightnesses, and negative since the brightest comes first.
EDGES = {
    "contour": SPACINGS,
    "resize": SPACINGS,
    "shape": (-np.inf, -1, -0.5, 0, 0.5, 1.5, np.inf),
    "texture": (-np.inf, -2, -1.4, -0.95, -0.7, -0.4, 0),
}


def band_limits(filtration: str, nucleus_radius: float) -> NDArray[np.float64]:
    """The start and end of each band."""
    return np.array(list(pairwise(EDGES[filtration]))) * (1 if filtration == "texture" else nucleus_radius)


def band_vectors(bars: NDArray, limits: NDArray) -> NDArray[np.float64]:
    """For each band: the bars born in it, those that die in it, and the length of bar within it, as logarithms."""
    (births, deaths), (starts, ends) = bars.T[:, None, :], limits.T[:, :, None]
    born, dead = ((starts <= times) & (times < ends) for times in (births, deaths))
    within = (np.minimum(deaths, ends) - np.maximum(births, starts)).clip(0)
    return np.log1p(np.stack([born, dead, within], axis=1).sum(axis=2))
