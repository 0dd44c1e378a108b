"""Spectra and maps as Horiba, Renishaw, WITec and OMNIC write them in text."""

import re

import numpy as np
from numpy.typing import NDArray

from topoplate.spectra.listing import FEWEST_POINTS

Spectrum = tuple[NDArray, NDArray]  # wavenumbers and intensities
OTHER_UNIT = re.compile(r"(?:XAxisUnit|AxisUnit\[1\])\s*=\s*(nm|eV)\b", re.IGNORECASE)
OTHER_HEADING = re.compile(r"\W*(wavelength|nm|eV|pixels?)\b(?!.*([=:]|cm|shift))", re.IGNORECASE)
# Separators, each with whether a comma is then a decimal mark.
DIALECTS = ((r"[\t;]", True), (",", False), (r"\s+", True))


class BadSpectrumError(Exception):
    """A file or a spectrum cannot be used. The message is the reason given in exclusions.csv."""


def numbers_in(line: str, separator: str, decimal_comma: bool) -> list[float]:
    """None at all unless every cell is one."""
    try:
        cells = re.split(separator, (line.replace(",", ".") if decimal_comma else line).replace('"', ""))
        return [float(cell) for cell in cells if cell.strip()]
    except ValueError:
        return []


def check_headings(lines: list[str], columns: int) -> None:
    for line in lines:
        if unit := OTHER_HEADING.match(line):
            raise BadSpectrumError(f"its axis is in {unit[1]}: export it as Raman shift")
        if columns > 2 and re.search(r"(?i)[\t,;]\W*(dark|raw|reference)\b", line):
            raise BadSpectrumError("its columns are steps of one measurement: keep only the axis and the spectrum")


def numeric_rows(text: str) -> list[list[float]]:
    lines = [line for line in text.splitlines() if line.strip()]
    for dialect in DIALECTS:
        rows = [numbers_in(line, *dialect) for line in lines]
        if len(filled := [number for number, row in enumerate(rows) if len(row) > 1]) < max(2, 0.1 * len(lines)):
            continue
        check_headings(lines[max(0, filled[0] - 2) : filled[0]], len(rows[filled[1]]))
        rows, lines = rows[filled[0] : filled[-1] + 1], lines[filled[0] : filled[-1] + 1]
        if odd := next((line for line, row in zip(lines[1:], rows[1:], strict=True) if len(row) != len(rows[1])), ""):
            raise BadSpectrumError(f'unreadable: the line "{odd[:40]}" does not fit the rows of numbers around it')
        if dialect[0] == "," and 2 < len(rows[1]) < FEWEST_POINTS and not any("." in line for line in lines):
            raise BadSpectrumError("commas seem to part both its columns and its decimals: export it with semicolons")
        return rows
    raise BadSpectrumError("unreadable: it holds no columns of numbers")


def is_axis(values: NDArray) -> bool:
    signs = np.sign(np.diff(values))  # a stitched scan may repeat a value
    return bool(len(values) >= FEWEST_POINTS and np.ptp(signs) < 2 and abs(signs.mean()) > 0.9)


def heads_columns(first: NDArray, rest: list[list[float]]) -> bool:
    """Whether the first row only numbers or times the columns, beside an axis that runs down."""
    return (
        len(rest[0]) == len(first) + 1
        and first.max() < max(rest[0][0], rest[-1][0])
        and is_axis(np.array(rest)[:, 0])
        and len(rest) > len(first)
    )


def spectra_in_text(text: str) -> list[Spectrum]:
    if unit := OTHER_UNIT.search(text[:20_000]):
        raise BadSpectrumError(f"its axis is in {unit[1]}: export it as Raman shift")
    first, *rest = numeric_rows(text)
    is_map = len(first) < len(rest[0]) or (len(first) == len(rest[0]) and len(rest) < FEWEST_POINTS)
    if is_map and is_axis(axis := np.array(first)) and not heads_columns(axis, rest):  # Horiba's: position, then counts
        return [(axis, np.array(row[-len(axis) :])) for row in rest]
    headed = len(first) != len(rest[0]) or is_axis(np.array(first[1:]))
    columns = np.array(rest if headed else [first, *rest]).T
    if len(columns) > 2:
        moves = 1 + np.flatnonzero(np.diff(columns[:-2]).any(axis=0))  # Renishaw's maps: position, wavenumber, count
        parts = np.split(columns, moves, axis=1)
        if all(is_axis(part[-2]) for part in parts):
            return [(part[-2], part[-1]) for part in parts]
        if (axes := list(map(is_axis, columns))) == [True, False] * (len(columns) // 2):  # each has its own
            return list(zip(columns[::2], columns[1::2], strict=True))
        if sum(axes) > 1:
            raise BadSpectrumError("two of its columns could both be the axis: keep only the Raman shift")
    if not is_axis(columns[0]):
        raise BadSpectrumError(f"its first column is not an axis of {FEWEST_POINTS} or more ordered wavenumbers")
    return [(columns[0], column) for column in columns[1:]]
