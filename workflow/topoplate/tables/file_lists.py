"""Sheets that list files, and the columns by which a study labels and groups their rows."""

import os
import re
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError
from topoplate.files import expand_home
from topoplate.tables.cells import caseless, read_sheets
from topoplate.tables.columns import require_column, stacked_tables, whole_numbers

FILE_SPELLINGS = {"path": ("file", "filename", "filepath"), "index": ()}


def filled(values: pd.Series) -> pd.Series:
    if len(blank := values.index[values == ""]):
        raise UserError(f"{blank[0]}: the {values.name} is blank.")
    return values


def paths_beside(sheet: str | Path, files: pd.Series) -> list[str]:
    files, folder = filled(files).str.replace("\\", "/"), Path(sheet).absolute().parent
    return [os.path.normpath(os.path.join(folder, expand_home(file))) for file in files]  # noqa: PTH118 (speed)


def read_file_list(path: str | Path, index: int | None = None) -> pd.DataFrame:
    """A sheet of images. Its paths become absolute, and its `index` a number, or else the one given here."""
    path = Path(path)
    table = stacked_tables(path, read_sheets(path), lambda names: "path" in names, FILE_SPELLINGS, "the column path")
    if table.empty:
        raise UserError(f"{path.name} has a header but lists no images.")
    indexes = whole_numbers(table.get("index", pd.Series("", table.index)), blank=-1)
    table["path"] = paths_beside(path, table["path"])
    refuse_repeats(table[["path"]].assign(index=indexes), "image")
    return table.assign(index=pd.Series([index if own < 0 else int(own) for own in indexes], table.index, object))


def refuse_repeats(keys: pd.DataFrame, what: str) -> None:
    """One sample in two rows would count twice, and could lie on both sides of a split."""
    numbers = keys.groupby(list(keys), dropna=False).ngroup()
    if len(repeats := numbers[numbers.duplicated()]):
        first, second = numbers.index[numbers == repeats.iloc[0]][:2]
        raise UserError(f"{first} and {second} are the same {what}. Remove one of them.")


def refuse_respellings(values: pd.Series, column: str, holder: str) -> None:
    """DMSO and dmso, or 10 and 10.0, would silently become two labels, or two groups on two sides."""
    seen: dict[str, str] = {}
    for value in values.unique():
        plain = re.sub(r"^(\d+)\.0+$|^(\d+\.\d*[1-9])0+$", r"\1\2", caseless(value))
        if (other := seen.setdefault(" ".join(plain.split()), value)) != value:
            raise UserError(
                f'"{column}" in {holder} has both "{other}" and "{value}". If they are one, spell them alike.'
            )


def names_in(table: pd.DataFrame, name: str, setting: str, holder: str = "the table") -> pd.Series:
    """The column of labels or groups that a setting names."""
    values = table[require_column(name, table, setting, holder)].astype(str)
    refuse_respellings(values, name, holder)
    return values
