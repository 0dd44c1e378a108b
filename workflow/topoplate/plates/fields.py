"""A field as jobs see it: where its images are, by role."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
from numpy.typing import NDArray

from topoplate.files import patiently
from topoplate.plates.images import BadImageError, read_stack
from topoplate.plates.pixels import projected
from topoplate.plates.selection import ImageRef, Selection, image_ref
from topoplate.plates.tiff_metadata import read_header
from topoplate.results import read_result


@dataclass(frozen=True)
class Field:
    key: str  # such as A01_f5; unique on its plate
    plate: str
    images: dict[str, list[ImageRef]]  # by role, in focal order
    stated_pixel_size_um: float | None = None
    split: str = ""
    group: str = ""

    def planes(self, role: str) -> NDArray:
        return read_stack(self.images[role], f"{role} images")

    def stain(self, role: str) -> NDArray:
        return projected(self.planes(role))

    def stains(self, roles: Iterable[str], shape: tuple[int, ...] | None = None) -> list[NDArray]:
        stains = [self.stain(role) for role in roles]
        if any(stain.shape != (shape or stains[0].shape) for stain in stains):
            raise BadImageError("its stains differ in size")
        return stains

    def pixel_size_um(self, role: str) -> float | None:
        return self.stated_pixel_size_um or patiently(lambda: read_header(self.images[role][0].path)).pixel_size_um


def read_listing(selection: Selection) -> pd.DataFrame:
    listing = read_result(selection["listing"])
    return listing[listing["key"].isin(selection["keys"])]


def read_fields(selection: Selection) -> list[Field]:
    fields: dict[str, Field] = {}
    for row in read_listing(selection).itertuples():
        if row.key not in fields:
            size = None if pd.isna(row.pixel_size_um) else row.pixel_size_um
            fields[row.key] = Field(row.key, row.plate, {}, size, row.split, row.group)
        fields[row.key].images.setdefault(row.channel, []).append(image_ref(row))
    return list(fields.values())


def each_sound[Result](fields: Iterable[Field], work: Callable[[Field], Result]) -> Iterator[Result]:
    """Skip fields with a bad image. The image check is what reports them, so that no stage has to wait for it."""
    for field in fields:
        try:
            yield work(field)
        except BadImageError as error:
            print(f"{field.key} is skipped: {error}")
