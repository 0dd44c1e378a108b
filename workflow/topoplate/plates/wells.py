"""Well names. Ours are spelled A01; the largest plate has 1536 wells, A01 to AF48."""

import re
from functools import cache
from string import ascii_uppercase

from topoplate.errors import UserError

ROWS = [*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF")]
FORMATS = {96: (8, 12), 384: (16, 24), 1536: (32, 48)}
WELL = re.compile(r"([A-Z]{1,2})[\s_/-]*(\d{1,3})|R(\d{1,2})C(\d{1,2})")


def well_at(row: int, column: int) -> str:
    """Rows and columns count from 1."""
    if not (1 <= row <= len(ROWS) and 1 <= column <= 48):
        raise UserError(f"row {row}, column {column} is on no plate (the largest has 32 rows and 48 columns).")
    return f"{ROWS[row - 1]}{column:02d}"


@cache
def position(well: str) -> tuple[int, int]:
    """Row and column of a well, however it is spelled: A1, a01, A - 01, r01c01."""
    if not well:
        raise UserError("the well is blank. Fill it in, or remove the row if it is a total, a unit or a note.")
    match = WELL.fullmatch(well.strip().upper())
    if match and match[3]:
        return int(match[3]), int(match[4])
    if not match or match[1] not in ROWS or not 1 <= int(match[2]) <= 48:
        raise UserError(f'"{well}" is not a well. Wells are named like A01 or A1, and end at AF48.')
    return ROWS.index(match[1]) + 1, int(match[2])


def well_name(well: str) -> str:
    return well_at(*position(well))


def plate_format(wells: list[str]) -> int:
    """The number of wells of the smallest usual plate that has all of these."""
    row, column = (max(values) for values in zip(*map(position, wells), strict=True))
    return next(size for size, (rows, columns) in FORMATS.items() if row <= rows and column <= columns)
