"""Nuclei that the user has outlined: a folder of label images, or a sheet that lists them."""

import re
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, OUTLINES
from topoplate.plates.plate_names import PlateAliases, plate_id, plates_called
from topoplate.plates.sources.folder import walk
from topoplate.plates.sources.names import EXTENSION
from topoplate.plates.sources.sheet import list_sheet

SUFFIX = re.compile(r"[_ -]((cp_)?masks?|labels?|outlines?)$", re.IGNORECASE)


def from_folder(folder: Path, outlined: pd.DataFrame, plates: PlateAliases) -> pd.DataFrame:
    """A label image is named after its image, or as A01_f1. It may lie in a folder named as its plate."""
    by_name: dict[str, set[int]] = {}
    for row, path, key in zip(outlined.index, outlined["path"], outlined["key"], strict=True):
        for name in (EXTENSION.sub("", Path(path).name), key):
            by_name.setdefault(name, set()).add(row)
    rows = []
    for path in (parent / name for parent, names in walk(folder) for name in names if EXTENSION.search(name)):
        stem = EXTENSION.sub("", path.name)
        fields = outlined.loc[sorted(by_name.get(stem) or by_name.get(SUFFIX.sub("", stem), set()))]
        fields = fields.drop_duplicates(["plate", "key"])
        folders = path.relative_to(folder).parts[:-1]
        if owners := [plate for plate in plates if plate_id(plate) in folders or plate in folders]:
            fields = fields[fields["plate"].isin(owners)]
        if len(fields) > 1:
            raise UserError(f"The outlines {path} fit several fields. Put them in a folder named after their plate.")
        rows.append(fields.assign(path=str(path), plane_index=float("nan")))
    return pd.concat(rows) if rows else outlined[:0]


def from_sheet(path: Path, outlined: pd.DataFrame, plates: PlateAliases) -> pd.DataFrame:
    listed = list_sheet(path).images
    keys = ["plate", "well", "field"] + ["timepoint"] * bool((listed["timepoint"] != 1).any())
    listed["plate"] = listed["plate"].map(lambda name: next(iter(plates_called(name, plates)), name))
    fields = outlined.drop_duplicates(keys).drop(columns=["path", "plane_index"])
    return fields.join(listed.set_index(keys)[["path", "plane_index"]], on=keys, how="inner")


def list_outlines(source: Path, images: pd.DataFrame, plates: PlateAliases) -> pd.DataFrame:
    """Rows like those of the images, with the channel "outlines"."""
    outlined = images[images["channel"].isin([NUCLEI, BRIGHTFIELD])]
    outlines = from_folder(source, outlined, plates) if source.is_dir() else from_sheet(source, outlined, plates)
    if outlines.empty:
        raise UserError(
            f"config: truth.outlines is {source}, but nothing there belongs to a nuclear or brightfield image. "
            f"Name each label image after its image, or as {images['plate'].iloc[0]}/{images['key'].iloc[0]}.tif, "
            "or list them in a sheet with path, plate, well and field."
        )
    outlines = outlines.sort_values("channel", ascending=False, kind="stable")  # those of the stain first
    return outlines.drop_duplicates(["plate", "key"]).assign(channel=OUTLINES, name=OUTLINES, part="", z=1)
