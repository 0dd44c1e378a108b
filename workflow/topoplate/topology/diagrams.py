"""Persistence diagrams in dimensions 0 and 1. Each is an array of (birth, death), without the infinite bar."""

import gudhi
import numpy as np
from gudhi.sklearn.cubical_persistence import CubicalPersistence
from numpy.typing import NDArray

Diagram = NDArray[np.float64]
SHORTEST_BAR = 1e-6  # as a share of its death; anything shorter is rounding error


def finite(bars: NDArray) -> Diagram:
    bars = np.reshape(bars, (-1, 2))
    bars = bars[np.isfinite(bars[:, 1])]
    return bars[bars[:, 1] - bars[:, 0] > SHORTEST_BAR * np.abs(bars[:, 1])]


def alpha_diagrams(points: NDArray) -> list[Diagram]:
    """Of discs that grow around the points. Values are radii; GUDHI's own are their squares.

    The Delaunay-Čech complex has the alpha complex's diagrams (Bauer and Edelsbrunner, 2017), and is built sooner.
    """
    if len(points) < 2:
        return [np.empty((0, 2)), np.empty((0, 2))]
    tree = gudhi.DelaunayCechComplex(points.tolist(), precision="fast").create_simplex_tree()
    tree.compute_persistence(homology_coeff_field=2)
    return [np.sqrt(finite(tree.persistence_intervals_in_dimension(dimension))) for dimension in (0, 1)]


def cubical_diagrams(image: NDArray) -> list[Diagram]:
    """Of the pixels below a rising level."""
    return [finite(bars) for bars in CubicalPersistence([0, 1]).fit_transform([image])[0]]
