"""A CSV, TSV or Excel file as rows of text cells."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from topoplate.errors import UserError

MOST_BYTES = 2**30
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
NUMBER_WITH_COMMA = re.compile(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    name: str  # blank unless the file has several
    place: str  # how messages name it
    rows: list[list[str]]
    separator: str = ""

    def with_decimal_points(self, values: list[str]) -> list[str]:
        """Numbers with a decimal comma get a point. 1,000 stays as it is unless the file or the column shows which."""
        if "," not in "".join(values) or not all(NUMBER_WITH_COMMA.fullmatch(value) for value in values if value):
            return values
        sure = self.separator == ";" or any(
            "," in value and not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", value) for value in values
        )
        return [value.replace(",", ".") for value in values] if sure else values


def caseless(text: str) -> str:
    """For comparing names. macOS stores é as two characters, and other systems as one."""
    return unicodedata.normalize("NFKC", text).casefold()


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).translate(INVISIBLE).strip()


def workbook_sheets(path: Path) -> list[Sheet]:
    import python_calamine as calamine  # only the environments that read users' tables have it

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(entry.file_size for entry in archive.infolist()))
    filled = {}
    try:
        workbook = calamine.CalamineWorkbook.from_path(path)
        for about in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=path.suffix.lower() != ".ods")
            if about.visible != calamine.SheetVisibleEnum.Visible or not sheet.end:
                continue
            check_size(path, 8 * (sheet.end[0] + 1) * (sheet.end[1] + 1))
            rows = [[cell_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
            # A merged cell stands for every cell that it covers.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
                if top < len(rows) and left < len(rows[0]):
                    rows += [[""] * len(rows[0]) for _ in range(len(rows), min(bottom + 1, len(rows) + 2000))]
                    for row in rows[top : bottom + 1]:
                        row[left : right + 1] = [rows[top][left]] * (right + 1 - left)
            filled[about.name] = rows
    except calamine.CalamineError as error:
        raise UserError(f"{path.name} cannot be opened as a workbook ({error}). Save it again, or as CSV.") from None
    if len(filled) == 1:
        return [Sheet("", path.name, rows) for rows in filled.values()]
    return [Sheet(name, f'{path.name}, sheet "{name}"', rows) for name, rows in filled.items()]


def separator_of(text: str) -> str:
    """The separator that gives most lines one width."""

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(text[:50_000].splitlines(), delimiter=separator))
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    return max((",", ";", "\t", "|"), key=regularity)


def file_text(path: Path) -> str | None:
    """None if it is not text. A .gz file is unpacked."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None
    check_size(path, len(data))
    decoded = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    return None if decoded is None or "\0" in str(decoded) else str(decoded)


def text_sheet(path: Path) -> Sheet:
    if (text := file_text(path)) is None:
        raise UserError(f'{path.name} is not a table in text. Save it as "CSV UTF-8" or as .xlsx.')
    separator = separator_of(text)
    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True):
            rows.append([cell_text(cell) for cell in row])
    except csv.Error as error:
        raise UserError(f"{path.name}, row {len(rows) + 1}: a quotation mark is out of place ({error}).") from None
    return Sheet("", path.name, rows, separator)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{path.name} holds {size / 2**30:.1f} GB, and the limit for a table is 1 GB.")


def read_sheets(path: str | Path) -> list[Sheet]:
    path = Path(path)
    if not path.is_file():
        raise UserError(f"There is no file {path}. Paths are relative to the working directory, {Path.cwd()}.")
    check_size(path, path.stat().st_size)
    return workbook_sheets(path) if path.suffix.lower() in WORKBOOKS else [text_sheet(path)]
