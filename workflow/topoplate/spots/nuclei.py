"""Which nucleus each spot belongs to."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from topoplate.truth.diameter import estimate_diameter
from topoplate.truth.nuclei import find_nuclei

FARTHEST = 1.5  # in diameters, from a nucleus's edge


def owners(objects: pd.DataFrame, stain: NDArray, diameter: float | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each object, the nucleus that it lies in or else nearest to, 0 for none; and the nuclei."""
    diameter = diameter or estimate_diameter([stain]) or 0
    labels = find_nuclei(stain, diameter).astype(np.int32) if diameter else np.zeros(stain.shape, np.int32)
    rows, columns = np.nonzero(labels)
    numbers, points = labels[rows, columns], objects[["y", "x"]].to_numpy()
    pixels = pd.DataFrame({"nucleus": numbers, "x": columns, "y": rows})
    nuclei = pixels.groupby("nucleus", as_index=False).agg(x=("x", "mean"), y=("y", "mean"), area=("x", "size"))
    inside = labels[tuple(points.round().astype(int).T)]
    rim = np.any([np.pad(labels, 1)[rows + y, columns + x] == 0 for y, x in ((0, 1), (2, 1), (1, 0), (1, 2))], axis=0)
    nearest = KDTree(np.column_stack([rows, columns])[rim]).query(points, distance_upper_bound=FARTHEST * diameter)[1]
    near = np.pad(numbers[rim], (0, 1))[nearest]
    return objects.assign(nucleus=np.where(inside, inside, near), in_nucleus=inside > 0), nuclei
