"""What every source gives: a row for each image."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

# Every column, with its value when a source has nothing to say.
COLUMNS: dict[str, Any] = {
    "path": "",
    "plate": "",
    "well": "",
    "field": 1,
    "timepoint": 1,
    "z": 1,
    "name": "ch1",  # the channel, as the files call it
    "alias": "",  # the channel, as the instrument's metadata describes it
    "plane_index": float("nan"),
    "part": "",
    "pixel_size_um": float("nan"),
    "origin": "",  # the row of a sheet, for messages
}


def as_images(rows: pd.DataFrame | Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    images = pd.DataFrame(rows).reindex(columns=list(COLUMNS)).reset_index(drop=True)
    for column, blank in COLUMNS.items():
        kind = object if isinstance(blank, str) else type(blank)
        images[column] = images[column].astype(object).where(images[column].notna(), blank).astype(kind)
    return images


@dataclass
class Listing:
    images: pd.DataFrame
    instrument: str
    columns: pd.DataFrame | None = None  # a sheet's own columns, row for row with the images
    aliases: dict[str, set[str]] = field(default_factory=dict)  # other names of plates
    strays: dict[str, str] = field(default_factory=dict)  # image files that cannot be placed, with the reason
    indexes: dict[str, str] = field(default_factory=dict)  # instruments' own lists of images, with their plate
