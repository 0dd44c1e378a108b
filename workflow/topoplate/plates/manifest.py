"""The manifest: one row for each image that is used."""

from pathlib import Path

import pandas as pd

from topoplate.plates.places import FIELD, PLACES
from topoplate.results import read_result


def with_fetched_labels(layout: pd.DataFrame, sheet: str | Path) -> pd.DataFrame:
    """Fill in the labels that a public data set brings with its download."""
    keys = ["plate", "well", "field"]
    fetched = layout[keys].merge(read_result(sheet, all_text=True).drop_duplicates(keys), "left", on=keys)
    return layout.mask(layout == "", fetched.reindex(columns=layout.columns)).fillna("")


def make_manifest(
    images: pd.DataFrame, layout: pd.DataFrame, excluded: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The manifest, and the same by field, with the names that fields have in our files."""
    faulty = pd.MultiIndex.from_frame(excluded[FIELD])
    is_bad = pd.MultiIndex.from_frame(images[FIELD]).isin(faulty)
    # A field whose file is merely listed and absent is excluded only if that leaves it incomplete.
    is_bad &= images["path"].isin(excluded["path"])
    images, columns = images[~is_bad], layout[~is_bad].drop(columns=PLACES)
    manifest = images[["path", "plate", "well", "field", "channel", "z"]].join(columns)
    if images["key"].str.contains("_t").any():
        manifest["timepoint"] = images["timepoint"]
    if images["plane_index"].notna().any():
        manifest["index"] = images["plane_index"].astype("Int64")
    by_field = [images[key] for key in FIELD]
    described = columns.where(columns != "").groupby(by_field, sort=False).first().fillna("").add_prefix("layout.")
    fields = images.drop_duplicates(FIELD).set_index(FIELD)[PLACES]
    return manifest, fields.join(described).reset_index()


def read_used_fields(path: str | Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where each used field is and what the layout says of it, both indexed by plate id and key."""
    fields = read_result(path, all_text=True).set_index(FIELD)
    layout = fields.drop(columns=PLACES).rename(columns=lambda name: name.removeprefix("layout."))
    return fields[PLACES].astype({"field": int, "timepoint": int}), layout
