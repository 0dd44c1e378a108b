"""Label images for Fiji, napari and CellProfiler."""

from pathlib import Path

import numpy as np
import pandas as pd
import tifffile

from topoplate.files import replacing
from topoplate.plates.plate_names import get_mask_path
from topoplate.stores import Stores, used_records


def export_masks(stores: Stores, plates: pd.Series, array: str, masks: Path, simulated: bool) -> None:
    """`plates` gives the plate of each field in use, by plate id and key."""
    for plate_id, record in used_records(stores, plates.index):
        labels = record.arrays[array][:]
        with replacing(masks / get_mask_path(plates[plate_id, record.key], plate_id, record.key)) as temporary_path:
            tifffile.imwrite(
                temporary_path,
                labels.astype(np.uint16 if labels.max() < 2**16 else np.uint32),
                compression="deflate",
                compressionargs={"level": 1},
                description="simulated" if simulated else None,
                metadata=None,
            )
