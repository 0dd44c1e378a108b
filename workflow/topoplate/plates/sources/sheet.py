"""Tables that list images: our sample sheet, and CellProfiler's load_data.csv."""

import os
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.layout import PLACE_SPELLINGS
from topoplate.plates.sources.listing import Listing, as_images
from topoplate.plates.wells import well_name
from topoplate.tables.cells import read_sheets
from topoplate.tables.columns import column_named, converted, stacked_tables, whole_numbers
from topoplate.tables.file_lists import FILE_SPELLINGS, filled, paths_beside

SPELLINGS = PLACE_SPELLINGS | FILE_SPELLINGS | {"channel": (), "z": ()}
TIME_COLUMNS = ("timepoint", "timepointid", "time", "t")
LOAD_DATA_PREFIXES = ("filename_", "url_", "image_filename_")


def places(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Take the columns that say where an image was taken out of the table."""
    rows = pd.DataFrame({"origin": table.index, "well": converted(table.pop("well"), well_name)}, table.index)
    rows["plate"] = filled(table.pop("plate")) if "plate" in table else path.parent.name
    for column in ("field", "z"):
        if column in table:
            rows[column] = whole_numbers(table.pop(column), blank=1)
    return rows


def with_time(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Time points are whole numbers. A column called only "time" is a label unless it alone tells images apart."""
    for name in TIME_COLUMNS:
        if column := column_named(name, table):
            numbered = name.startswith("timepoint") and table[column].str.fullmatch(r"\d+").all()
            if (
                numbered
                or rows.duplicated([key for key in ("plate", "well", "field", "z", "name") if key in rows]).any()
            ):
                return rows.assign(timepoint=whole_numbers(table.pop(column)))
    return rows


def sample_sheet(table: pd.DataFrame, path: Path) -> Listing:
    rows = places(table, path)
    rows["path"] = paths_beside(path, table.pop("path"))
    if "channel" in table:
        rows["name"] = filled(table.pop("channel"))
    if "index" in table:
        rows["plane_index"] = whole_numbers(table.pop("index"), blank=float("nan"))
    return Listing(as_images(with_time(rows, table)), "Sample sheet", table.reset_index(drop=True))


def nearby_folders(firsts: dict[str, str], beside: Path) -> dict[str, str]:
    """load_data.csv often names folders of the machine that wrote it, so their last parts are tried beside it too.

    `firsts` gives a file of each folder. Every plate has an Images folder, so the best match alone takes a place.
    """
    found = {stated: os.path.normpath(beside / stated) for stated in firsts}
    claims: dict[Path, list[tuple[int, str]]] = {}
    for stated, file in firsts.items():
        parts = PureWindowsPath(stated).parts
        places = [Path(found[stated]), *(beside.joinpath(*parts[n:]) for n in range(1, len(parts) + 1))]
        if place := next((place for place in places if (place / file).exists()), None):
            shared = len(os.path.commonprefix([parts[::-1], place.parts[::-1]]))  # noqa: RUF071 (parts, not text)
            claims.setdefault(place, []).append((shared, stated))
    return found | {max(rivals)[1]: str(place) for place, rivals in claims.items()}


def load_data(table: pd.DataFrame, path: Path, header: dict[str, str]) -> Listing:
    """`header` gives each column's name as the file spells it."""
    rows = with_time(places(table, path), table)
    channels: dict[str, tuple[str, str]] = {}
    for column in table:
        if prefix := next((prefix for prefix in LOAD_DATA_PREFIXES if column.lower().startswith(prefix)), None):
            channels.setdefault(header[column.lower()][len(prefix) :], (prefix, column))
    images = []
    for name, (prefix, column) in channels.items():
        if name.lower().startswith("illum"):
            continue
        stated = (
            table[column].map(unquote).str.replace(r"^file:(//)?", "", regex=True)
            if prefix == "url_"
            else table[column]
        )
        if folders := column_named(f"{prefix.replace('file', 'path')}{name}", table) if prefix != "url_" else None:
            stated = (table[folders] + "/").where(table[folders] != "", "") + stated
        split = stated.str.replace("\\", "/").str.rpartition("/")
        firsts = split.drop_duplicates(0)
        found = nearby_folders(dict(zip(firsts[0], firsts[2], strict=True)), path.parent)
        channel = rows.assign(path=split[0].map(found) + os.sep + split[2], name=name)
        if frames := column_named(f"frame_{name}", table):
            channel["part"] = whole_numbers(table[frames], blank=0).astype(str)
        if size := column_named("ImageResolutionX", table):  # in metres, as copied from Harmony's index
            channel["pixel_size_um"] = (pd.to_numeric(table[size], errors="coerce") * 1e6).round(6)
        images.append(channel[table[column] != ""])
    if not images:
        raise UserError(f"{path.name} lists no images but illumination functions.")
    listed = pd.concat(images)
    metadata = [column for column in table if f"metadata_{column.lower()}" in header]
    return Listing(
        as_images(listed), "CellProfiler load_data", table.loc[listed.index, metadata].reset_index(drop=True)
    )


def list_sheet(path: Path) -> Listing:
    def lists_channels(names: list[str]) -> bool:
        return any(name.lower().startswith(LOAD_DATA_PREFIXES) for name in names)

    def is_header(names: list[str]) -> bool:
        return "well" in names and ("path" in names or lists_channels(names))

    sheets = read_sheets(path)
    table = stacked_tables(path, sheets, is_header, SPELLINGS, "the columns path, plate, well, field and channel")
    if table.empty:
        raise UserError(f"{path.name} has a header but lists no images.")
    if "path" in table:
        return sample_sheet(table, path)
    header = next(row for sheet in sheets for row in sheet.rows if lists_channels(row))
    return load_data(table, path, {cell.lower(): cell for cell in header})
