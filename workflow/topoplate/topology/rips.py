"""Vietoris-Rips diagrams of points in the plane, without the edges that can no longer matter."""

import gudhi
import numpy as np
from gudhi.sklearn.rips_persistence import RipsPersistence
from numpy.typing import NDArray
from scipy.spatial import Delaunay

from topoplate.topology.diagrams import Diagram, finite


def last_death(points: NDArray) -> float:
    """An edge length beyond which the Rips complex is connected and has no loop.

    It is the last death in the part of that complex that lies in the Delaunay triangulation. An edge outside that
    part has a point nearer to both its ends, so any Rips loop can be pulled onto Delaunay edges, and dies no later.
    """
    triangles = Delaunay(points, qhull_options="QJ").simplices.T  # joggled, for points on a line or a circle
    edges = np.hstack([triangles[:2], triangles[1:], triangles[::2]])
    lengths = np.linalg.norm(points[edges[0]] - points[edges[1]], axis=1)
    tree = gudhi.SimplexTree()
    tree.insert_batch(np.arange(len(points))[None], np.zeros(len(points)))
    tree.insert_batch(edges, lengths)
    tree.insert_batch(triangles, lengths.reshape(3, -1).max(axis=0))
    tree.compute_persistence(homology_coeff_field=2)
    return max(finite(tree.persistence_intervals_in_dimension(dimension))[:, 1].max(initial=0) for dimension in (0, 1))


def rips_diagrams(points: NDArray) -> list[Diagram]:
    """H0 and H1. Values are edge lengths, as in ripser."""
    points = np.unique(np.asarray(points, np.float64), axis=0)
    if len(points) < 2:
        return [np.empty((0, 2)), np.empty((0, 2))]
    threshold = last_death(points - points.mean(axis=0)) * (1 + 1e-5) if len(points) > 3 else np.inf
    (diagrams,) = RipsPersistence([0, 1], threshold, homology_coeff_field=2).fit_transform([points])
    return [finite(bars) for bars in diagrams]
