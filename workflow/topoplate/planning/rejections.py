"""The images that the user has rejected in `plates.exclude`."""

import re
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.layout import PLACE_SPELLINGS, on_known_plates
from topoplate.plates.places import PLACES
from topoplate.plates.plate_names import PlateAliases
from topoplate.plates.wells import well_name
from topoplate.tables.cells import read_sheets
from topoplate.tables.columns import converted, folded, stacked_tables, table_in, whole_numbers

NEAR_MISSES = {"well": r"well.*|rows?|col(umn)?s?", "field": r"(field|site|fov).*", "timepoint": r"timepoint.+|frames?"}


def refuse_near_misses(table: pd.DataFrame, file: str) -> None:
    """A column that is not understood would count as blank, and so reject all that it was meant to choose among."""
    for place, pattern in NEAR_MISSES.items():
        if place not in table and (near := [name for name in table if re.fullmatch(pattern, folded(name))]):
            raise UserError(
                f'{file}: the column "{near[0]}" is not understood. Give each {place} in a column "{place}".'
            )


def rejections(path: str, images: pd.DataFrame, plates: PlateAliases) -> tuple[pd.Series, list[str]]:
    """The reason for each rejected image, and the rows that name no image. A blank cell means all."""
    sheets = read_sheets(path)
    spellings = {**PLACE_SPELLINGS, "reason": ("why", "comment", "note", "notes")}
    key = "well" if any(table_in(sheet, {"well"}.issubset, spellings) is not None for sheet in sheets) else "plate"
    table = stacked_tables(
        path, sheets, {key}.issubset, spellings, "the column well, and may have plate, field and reason"
    )
    refuse_near_misses(table, Path(path).name)
    table = table.reindex(columns=[*PLACES, "reason"]).astype(object).fillna("")
    table["well"] = converted(table["well"], lambda well: well and well_name(well))
    table[["field", "timepoint"]] = table[["field", "timepoint"]].apply(whole_numbers, blank=-1)
    named, anywhere = table[table["plate"] != ""], table[table["plate"] == ""]
    rows = pd.concat([on_known_plates(named, plates, Path(path).name), anywhere]) if len(named) else anywhere
    by_well = images.groupby(["plate", "well"]).groups
    fields, times = images["field"].to_dict(), images["timepoint"].to_dict()
    reasons, used = {}, set()
    for row in rows.itertuples():
        if not row.plate and not row.well:
            raise UserError(f"{row.Index}: it names neither a plate nor a well.")
        wells = [key for key in by_well if row.plate in ("", key[0]) and row.well in ("", key[1])]
        for image in (image for well in wells for image in by_well[well]):
            if row.field in (-1, fields[image]) and row.timepoint in (-1, times[image]):
                reasons[image] = f"rejected in {Path(path).name}" + (f": {row.reason}" if row.reason else "")
                used.add(row.Index)
    return pd.Series(reasons, dtype=object), [place for place in table.index if place not in used]
