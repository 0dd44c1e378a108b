"""Tables drawn as the plate looks: column numbers across, row letters down."""

from collections.abc import Iterator
from dataclasses import dataclass

from topoplate.errors import UserError
from topoplate.plates.wells import ROWS, position, well_at
from topoplate.tables.cells import Sheet

CORNER_WORDS = {"", "row", "rows", "well", "wells", "<>", "row/col", "row/column", "row\\col", "row\\column"}


@dataclass(frozen=True)
class Grid:
    place: str
    corner: str
    titles: list[str]  # the lines above it, nearest first, and its sheet's name
    values: dict[str, str]  # by well


def numbered_runs(row: list[str]) -> Iterator[tuple[int, list[int]]]:
    """Where a row counts upwards, as (first cell, numbers)."""
    numbers = [int(text) if (text := cell.removesuffix(".0")).isdecimal() else -1 for cell in row[:1000]]
    start = 0
    for end in range(1, len(numbers) + 1):
        if end == len(numbers) or numbers[end] != numbers[end - 1] + 1:
            if end - start > 1 and numbers[start] > 0:
                yield start, numbers[start:end]
            start = end


def goes_on(rows: list[list[str]], column: int, last_well: str) -> bool:
    """Whether the letter after a well's stands in these rows."""
    following = ROWS[position(last_well)[0] :][:1]
    return any([cell.upper() for cell in row[column : column + 1]] == following for row in rows if row)


def grids_in(sheet: Sheet) -> Iterator[Grid]:
    def cell(row: int, column: int) -> str:
        return sheet.rows[row][column] if 0 <= column < len(sheet.rows[row]) else ""

    taken: set[tuple[int, int]] = set()
    for top, header in enumerate(sheet.rows):
        for first, columns in numbered_runs(header):
            if (top, first) in taken:
                continue
            # R writes no cell above the row letters.
            left = max(first - 1, 0)
            values: dict[str, str] = {}
            for row in range(top + 1, len(sheet.rows)):
                if not any(sheet.rows[row]):
                    continue
                if (letter := cell(row, left).upper()) not in ROWS:
                    if not letter and values and goes_on(sheet.rows[row + 1 : row + 4], left, list(values)[-1]):
                        raise UserError(
                            f"{sheet.place}, row {row + 1}: this line has no letter. Use one grid for each thing."
                        )
                    break
                if well_at(ROWS.index(letter) + 1, columns[0]) in values:
                    raise UserError(f"{sheet.place}, row {row + 1}: the grid has row {letter} twice.")
                if first and len(header) == first + len(columns) and any(sheet.rows[row][len(header) :]):
                    raise UserError(f"{sheet.place}, row {row + 1}: there are more cells than numbered columns.")
                for offset, column in enumerate(columns, left + 1):
                    values[well_at(ROWS.index(letter) + 1, column)] = cell(row, offset)
                taken |= {(row, column) for column in range(left, left + len(columns) + 1)}
            if values:
                titles: list[str] = []
                for row in reversed(range(top)):
                    if (row, left) in taken:
                        break
                    titles += dict.fromkeys(filter(None, sheet.rows[row][left : left + len(columns) + 1]))
                corner = cell(top, first - 1)
                yield Grid(
                    f"{sheet.place}, row {top + 1}",
                    "" if corner.lower() in CORNER_WORDS else corner,
                    [*titles, *filter(None, [sheet.name])],
                    dict(zip(values, sheet.with_decimal_points(list(values.values())), strict=True)),
                )
