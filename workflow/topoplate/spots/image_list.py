"""A sheet of the images to look for spots in."""

from contextlib import suppress
from typing import TypedDict

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.plate_names import plate_id
from topoplate.plates.selection import ImageRef
from topoplate.plates.sources.names import EXTENSION
from topoplate.plates.wells import well_name
from topoplate.settings import Config
from topoplate.tables.columns import column_named
from topoplate.tables.file_lists import filled, names_in, paths_beside, read_file_list

# What a model's objects were found and measured with, and what its labels mean. New images are treated alike.
DETECTION = ("blur_before", "blur_after", "recall", "peak_fence", "min_side", "above_mean")
MEANING = ("features", "reference", "noise", "nested")


class Picture(TypedDict):
    image: str  # a name that is safe for a file
    path: str
    label: str
    batch: str
    plate: str
    well: str
    group: str  # what is held out together
    spots: list[ImageRef]  # its focal planes, as are the next two
    nuclei: list[ImageRef]
    exclude: list[ImageRef]


def files_of(picture: Picture) -> list[str]:
    return [ref.path for ref in picture["spots"] + picture["nuclei"] + picture["exclude"]]


def of_conditions(images: pd.DataFrame, settings: Config) -> pd.DataFrame:
    """Those with a label, other than that of noise."""
    return images[~images["label"].isin(["", settings.get("noise")])]


def file_names(paths: pd.Series) -> pd.Series:
    stems = paths.map(lambda path: plate_id(EXTENSION.sub("", path.rpartition("/")[2])))
    repeats = stems.groupby(stems.str.casefold())
    return stems.where(repeats.transform("size") == 1, stems + "~" + (repeats.cumcount() + 1).astype(str))


def plain_well(text: str) -> str:
    """A1 is A01. Any other name, such as that of a chamber on a slide, stays."""
    with suppress(UserError):
        return well_name(text)
    return text


def other_files(table: pd.DataFrame, column: str, sheet: str) -> pd.Series:
    given = table.get(column, pd.Series("", table.index))
    given = given[given != ""]
    return pd.Series(paths_beside(sheet, given), given.index, object).reindex(table.index, fill_value="")


def sheet_pictures(settings: Config) -> list[Picture]:
    table = read_file_list(settings["images"], settings.get("index"))
    rows = pd.DataFrame({"image": file_names(table["path"]), "path": table["path"]})
    unlabelled = "models" in settings and not column_named(settings["label"], table)
    rows["label"] = "" if unlabelled else names_in(table, settings["label"], "spots.label")
    rows["batch"] = names_in(table, settings["batch"], "spots.batch") if "batch" in settings else ""
    rows["plate"] = names_in(table, "plate", "") if "plate" in table else ""
    rows["well"] = table["well"].map(plain_well) if "well" in table else ""
    groups = (rows["plate"] + "/" + rows["well"]).where(rows["well"] != "", "")
    if settings.get("group_by", "well").casefold() != "well":
        groups = names_in(table, settings["group_by"], "spots.group_by")
        filled(groups[rows["label"] != ""])
    rows["group"] = groups.where(groups != "", rows["path"])
    stains, masks = (other_files(table, column, settings["images"]) for column in ("nuclei", "exclude"))
    stains = stains.where(stains != "", table["path"] if "nuclei_index" in settings else "")
    rows["spots"] = [[ImageRef(path, index)] for path, index in zip(table["path"], table["index"], strict=True)]
    rows["nuclei"] = [[ImageRef(path, settings.get("nuclei_index"))] if path else [] for path in stains]
    rows["exclude"] = [[ImageRef(path)] if path else [] for path in masks]
    return rows.to_dict("records")
