"""Labels and groups of fields, from the layout."""

import re

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.places import PLACES
from topoplate.tables.columns import require_column
from topoplate.tables.file_lists import refuse_respellings

MEASUREMENT = r"__\d{4}-.*"  # Harmony's folders: BARCODE__2024-01-31T10_00_00-Measurement 2


def per_field(images: pd.DataFrame, name: str, setting: str) -> pd.Series:
    """A column's value for the field of each image. It may be filled in for only some of a field's images."""
    column = require_column(name, images, setting)
    values = images[column].astype(str)
    if column != "plate":
        refuse_respellings(values, column, "the layout")
    fields = values.where(values != "").groupby([images[key] for key in PLACES if key in images])
    chosen = fields.transform("first").fillna("")
    if len(odd := images[(values != "") & (values != chosen)]):
        where = f"well {odd['well'].iloc[0]} of {odd['plate'].iloc[0]}"
        raise UserError(f'config: {setting} is "{column}", but the images of one field in {where} differ in it.')
    return chosen


def among_wells(fields: pd.DataFrame, wells: pd.DataFrame) -> pd.Series:
    """Which fields are of one of these plates and wells, in whichever measurement."""
    return groups_of(fields, "well").isin(groups_of(wells, "well") if len(wells) else [])


def groups_of(images: pd.DataFrame, group_by: str) -> pd.Series:
    """What must stay on one side of any split. Blank where the layout does not say."""
    if (column := require_column(group_by, images, "split.group_by")) in ("plate", "well"):
        # A plate that was measured twice is still one plate.
        plates = images["plate"].map({plate: re.sub(MEASUREMENT, "", plate) for plate in images["plate"].unique()})
        return plates if column == "plate" else plates + "/" + images["well"]
    if column in ("field", "timepoint", "path", "channel", "z"):
        raise UserError(f'config: split.group_by is "{column}", which would put one well on both sides. Use "well".')
    return per_field(images, column, "split.group_by")
