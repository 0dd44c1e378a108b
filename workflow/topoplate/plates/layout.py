"""The plate map: what is in each well."""

import re
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError, listed
from topoplate.plates.grids import Grid, grids_in
from topoplate.plates.plate_names import PlateAliases, plates_called
from topoplate.plates.wells import FORMATS, ROWS, plate_format, position, well_at, well_name
from topoplate.tables.cells import Sheet, read_sheets
from topoplate.tables.columns import converted, folded, missing_header, plain_case, table_in, whole_numbers

PLACE_SPELLINGS = {
    "plate": ("plateid", "platename", "barcode", "platebarcode", "platenumber", "plateno", "assayplate"),
    "well": ("wellid", "wellname", "wellposition"),
    "field": ("site", "fieldid", "fov", "fld"),
}
PLATE_TITLE = re.compile(r"\bplate\W*(\S*\d[\w.-]*)", re.IGNORECASE)  # "Plate 002 (48 h)", but not "Plate map"
ROW_AND_COLUMN = {"row": (), "column": ("col",)}


def long_table(sheet: Sheet) -> pd.DataFrame | None:
    table = table_in(sheet, lambda names: "well" in names and "2" not in names, PLACE_SPELLINGS)
    if table is None:
        table = table_in(sheet, {"row", "column"}.issubset, {**PLACE_SPELLINGS, **ROW_AND_COLUMN})
        if table is not None:
            rows = table.pop("row").map(lambda row: str(ROWS.index(row.upper()) + 1) if row.upper() in ROWS else row)
            places = whole_numbers(rows).astype(str) + " " + whole_numbers(table.pop("column")).astype(str)
            table["well"] = converted(places, lambda place: well_at(*map(int, place.split())))
    return table


def plate_in(title: str, plates: PlateAliases) -> str:
    names = (title, re.sub(r"^plate\W+", "", title, flags=re.IGNORECASE), *PLATE_TITLE.findall(title))
    return next((name for name in names if plates_called(name, plates)), "")


def titled_plate(titles: list[str], plates: PlateAliases, place: str) -> str:
    """The plate that a table's titles name, if any. One that is not there must not lend its labels to the others."""
    plate = next(filter(None, (plate_in(title, plates) for title in titles if title)), "")
    if not plate and len(plates) > 1 and (title := next(filter(PLATE_TITLE.search, titles), None)):
        raise UserError(f'{place}: the title "{title}" names none of the plates, which are {listed(plates)}.')
    return plate


def grid_table(grids: list[Grid], plates: PlateAliases, label: str) -> pd.DataFrame:
    """A grid's corner, title or sheet may name its plate and what it holds. A plate's only grid is the label."""
    owners = [titled_plate([grid.corner, *grid.titles], plates, grid.place) for grid in grids]
    if "" in owners and any(owners):
        raise UserError(f"{grids[owners.index('')].place}: this grid names none of the plates: {listed(plates)}.")
    columns: dict[str, dict[tuple[str, str], str]] = {}
    places: dict[tuple[str, str], str] = {}
    for grid, plate in zip(grids, owners, strict=True):
        names = [text for text in (grid.corner, *grid.titles) if text and not plate_in(text, plates)]
        alone = owners.count(plate) == 1 and grid.corner not in names
        if not alone and not names:
            raise UserError(f"{grid.place}: there are several grids, so write in each one's corner what it holds.")
        column = label if alone or folded(label) in map(folded, names) else plain_case(names[0])
        if any(owner == plate for owner, _ in columns.setdefault(column, {})):
            raise UserError(f'{grid.place}: a second grid holds "{column}". Put the name of its plate above each.')
        columns[column] |= {(plate, well): value for well, value in grid.values.items()}
        places |= {(plate, well): grid.place for well in grid.values}
    table = pd.DataFrame(columns).fillna("").rename_axis(["plate", "well"])
    table = table.reset_index().set_axis([places[key] for key in table.index])
    return table if any(owners) else table.drop(columns="plate")


def read_layout(path: str | Path, plates: PlateAliases, label: str = "label") -> pd.DataFrame:
    """One row for each well (or field) that the map describes. Without a plate column it holds for every plate."""
    sheets = read_sheets(path)
    tables = [(sheet, table) for sheet in sheets if (table := long_table(sheet)) is not None]
    for sheet, table in tables:
        if "plate" not in table:
            plate = titled_plate([*table.attrs["titles"], sheet.name], plates, sheet.place)
            table["plate"] = plate or (sheet.name if len(tables) > 1 else "")
    if tables:
        layout = pd.concat([table for _, table in tables]).fillna("")
    elif grids := [grid for sheet in sheets for grid in grids_in(sheet)]:
        layout = grid_table(grids, plates, label)
    else:
        raise missing_header(path, sheets, 'a column "well", or a grid with numbers across and letters down')
    if layout.empty:
        raise UserError(f"{Path(path).name} has a header but no wells.")
    layout["well"] = converted(layout["well"], well_name)
    if "field" in layout:
        layout["field"] = whole_numbers(layout["field"])
    if "plate" in layout and not layout["plate"].any():
        layout = layout.drop(columns="plate")
    if "plate" in layout:
        layout = on_known_plates(layout, plates, Path(path).name)
    elif len(plates) > 1:
        for column in layout.columns.drop(place_columns(layout)):
            if "plate" in folded(column) and any(plates_called(value, plates) for value in layout[column].unique()):
                raise UserError(f'{Path(path).name}: "{column}" seems to hold the plates. If so, call it "plate".')
    return without_repeats(layout)


def on_known_plates(layout: pd.DataFrame, plates: PlateAliases, source: str) -> pd.DataFrame:
    """A map may describe more plates than were imaged."""

    def matches(text: str) -> list[str]:
        if not text:
            raise UserError("the plate is blank. Fill it in on every row, or leave the column out.")
        return plates_called(text, plates)

    known = layout.assign(plate=converted(layout["plate"], matches)).explode("plate").dropna(subset="plate")
    if known.empty:
        raise UserError(
            f"{source} describes the plates {listed(layout['plate'].unique())}, but the images are of "
            f"{listed(plates)}. Use the images' names, or leave the plate column out."
        )
    return known


def place_columns(layout: pd.DataFrame) -> list[str]:
    return [column for column in PLACE_SPELLINGS if column in layout]


def without_repeats(layout: pd.DataFrame) -> pd.DataFrame:
    layout = layout.drop_duplicates()
    keys = place_columns(layout)
    if len(repeated := layout[layout.duplicated(keys)]):
        first = layout[(layout[keys] == repeated[keys].iloc[0]).all(axis=1)].index[0]
        raise UserError(
            f"{first} and {repeated.index[0]} say different things of well {repeated['well'].iloc[0]}. "
            "Keep one, or tell them apart by plate."
        )
    return layout


def check_wells_fit(layout: pd.DataFrame, imaged: list[str]) -> None:
    """A few wells off the plate are slips of the pen. Many mean that the plate is larger than its imaged part."""
    size = max(384, plate_format(imaged))
    rows, columns = FORMATS[size]
    off = layout["well"][[row > rows or column > columns for row, column in map(position, layout["well"])]]
    if 0 < len(off) <= max(2, len(layout) // 10):
        raise UserError(
            f'{off.index[0]}: well "{off.iloc[0]}" is not on a {size}-well plate '
            f"(rows A to {ROWS[rows - 1]}, columns 1 to {columns})."
        )


def layout_of(images: pd.DataFrame, layout: pd.DataFrame) -> pd.DataFrame:
    """The map's own columns, row for row with the images."""
    keys = place_columns(layout)
    typed = layout.astype(images[keys].dtypes.to_dict())
    return images[keys].merge(typed, how="left", on=keys).drop(columns=keys).fillna("").set_axis(images.index)
