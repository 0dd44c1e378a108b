"""Brightfield, with the nuclei that a network has found in it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.plates import montage
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.fields import read_fields
from topoplate.plates.illumination import trend
from topoplate.plates.pixels import Image, shrunk
from topoplate.stores import Record, Stores

SHOWN_SIDE = 800  # pixels, at most


def found_montage(
    fields: pd.DataFrame, predictions: Stores, listings: Mapping[str, str]
) -> tuple[Figure, pd.DataFrame]:
    """Of wells that it did not learn from, where there are any."""

    def first_plane(plate: str, record: Record) -> Image:
        (field,) = read_fields({"listing": listings[plate], "keys": [record.key], "digest": ""})
        plane = field.planes(BRIGHTFIELD)[0]
        plane = shrunk(plane, max(1, max(plane.shape) / SHOWN_SIDE))
        even = plane - trend(plane)
        return np.interp(even, np.quantile(even, [0.005, 0.995]), (0, 0.7)).astype(np.float32)  # dim: outlines show

    return montage(fields if fields["learnt"].all() else fields[~fields["learnt"]], predictions, first_plane)
