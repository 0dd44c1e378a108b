"""Long tables: find the header, and name the columns. Every value is text."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.tables.cells import Sheet, caseless, read_sheets

Spellings = Mapping[str, Collection[str]]  # our name for a column: other names for it, as `folded` gives them
HEADER_WITHIN = 100  # rows


def folded(name: str) -> str:
    """What is left of a column's name when case, spaces and CellProfiler's prefix do not count."""
    if re.fullmatch(r"-?[\d.]+", name):  # 100.2 is not 1002
        return name
    return re.sub(r"[\s_.#-]+", "", caseless(name)).removeprefix("metadata")


def column_named(name: str, columns: Iterable[str]) -> str | None:
    columns = list(columns)
    return name if name in columns else next((column for column in columns if folded(column) == folded(name)), None)


def require_column(name: str, columns: Iterable[str], setting: str, holder: str = "the layout") -> str:
    columns = list(columns)
    if found := column_named(name, columns):
        return found
    raise UserError(f'config: {setting} is "{name}", but {holder} has: {listed(columns)}.{did_you_mean(name, columns)}')


def plain_case(name: str) -> str:
    """CELL_TYPE and Cell_Type become cell_type. dose_uM keeps its case, which means something."""
    name = re.sub(r"^Metadata_", "", name, flags=re.IGNORECASE)
    return name.lower() if name.isupper() or name.istitle() or name == name.capitalize() else name


def column_names(header: list[str], spellings: Spellings) -> list[str]:
    names = [plain_case(cell) for cell in header]
    keys = [folded(cell) for cell in header]
    for name, others in spellings.items():
        if match := next((key for key in (folded(name), *others) if key in keys), None):
            names = [name if key == match else old for key, old in zip(keys, names, strict=True)]
    return names


def table_in(sheet: Sheet, is_header: Callable[[list[str]], bool], spellings: Spellings) -> pd.DataFrame | None:
    """The table below the first row that is a header, or None. Its index says where each row stands in the file."""
    candidates = (column_names(row, spellings) for row in sheet.rows[:HEADER_WITHIN])
    start, names = next(((number, names) for number, names in enumerate(candidates) if is_header(names)), (0, []))
    if not names:
        return None
    named = [position for position, name in enumerate(names) if name]
    uses = Counter(map(folded, filter(None, names)))
    if twice := next((name for name in names if uses[folded(name)] > 1), None):
        raise UserError(f'{sheet.place}, row {start + 1}: two columns are called "{twice}". Rename or remove one.')
    rows = {}
    for number, row in enumerate(sheet.rows[start + 1 :], start + 2):
        is_comment = bool(row) and row[0].startswith("#") and not any(row[1:])
        if is_comment or row == sheet.rows[start]:
            continue
        if any(row[len(names) :]):
            raise UserError(
                f"{sheet.place}, row {number}: {len(row)} cells stand under {len(names)} headings. "
                f'Put quotation marks around any value that holds "{sheet.separator}".'
            )
        if any(cells := [row[position] if position < len(row) else "" for position in named]):
            rows[f"{sheet.place}, row {number}"] = cells
    columns = [sheet.with_decimal_points(list(cells)) for cells in zip(*rows.values(), strict=True)]
    table = pd.DataFrame(zip(*columns, strict=True), list(rows), [names[position] for position in named], dtype=object)
    table.attrs["titles"] = [cell for row in reversed(sheet.rows[:start]) for cell in row if cell]
    return table


def missing_header(path: str | Path, sheets: list[Sheet], wanted: str) -> UserError:
    rows = [row for sheet in sheets for row in sheet.rows[:HEADER_WITHIN] if any(row)]
    if not rows:
        return UserError(f"{Path(path).name} is empty. It needs {wanted}.")
    widest = max(rows, key=lambda row: len(set(row) - {""}))
    return UserError(f"{Path(path).name} needs {wanted}, but its header seems to be: {listed(filter(None, widest))}.")


def stacked_tables(
    path: str | Path, sheets: list[Sheet], is_header: Callable[[list[str]], bool], spellings: Spellings, wanted: str
) -> pd.DataFrame:
    """The tables of all sheets that have the header, as one. `wanted` describes that header if none does."""
    tables = [table for sheet in sheets if (table := table_in(sheet, is_header, spellings)) is not None]
    if not tables:
        raise missing_header(path, sheets, wanted)
    return pd.concat(tables).fillna("")


def read_table(path: str | Path, required: Collection[str]) -> pd.DataFrame:
    """The table of a file, or the tables of all its sheets, that has the required columns."""
    wanted = f"the columns {listed(required)}"
    return stacked_tables(path, read_sheets(path), set(required).issubset, dict.fromkeys(required, ()), wanted)


def converted[Value](values: pd.Series, convert: Callable[[str], Value]) -> pd.Series:
    """Convert each distinct value once. An error says in which row the value stands."""
    results = {}
    for place, value in values.drop_duplicates().items():
        try:
            results[value] = convert(value)
        except UserError as error:
            raise UserError(f"{place}: {error}") from None
    return values.map(results.__getitem__)


def whole_numbers(values: pd.Series, blank: float | None = None) -> pd.Series:
    def convert(text: str) -> float:
        if not text and blank is not None:
            return blank
        if not (match := re.fullmatch(r"\+?(\d{1,9})([.,]0*)?", text)):
            raise UserError(f'{values.name} is "{text}", but must be a whole number.')
        return int(match[1])

    return converted(values, convert)
