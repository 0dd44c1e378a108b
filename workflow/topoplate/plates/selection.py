"""What the plan hands to a job."""

import math
from typing import Any, NamedTuple, TypedDict


class ImageRef(NamedTuple):
    path: str
    channel: int | None = None  # of a multi-channel or RGB file, from 0
    part: str = ""  # a TIFF page, or the leading indices of a Zarr array, joined by commas


def image_ref(row: Any) -> ImageRef:
    """Of a row of the plan's images."""
    return ImageRef(row.path, None if math.isnan(row.plane_index) else int(row.plane_index), row.part)


class Selection(TypedDict):
    """The fields of one job."""

    listing: str  # the plate's planned images
    keys: list[str]
    digest: str  # of the files that the job reads, so that Snakemake notices when one changes
