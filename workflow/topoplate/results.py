"""The workflow's own CSV and JSON files. Text stays text, in a spreadsheet and when read back."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from topoplate.files import replacing, write_text

Exclusions = list[tuple[str, str]]  # each path with its reason
FORMULA = r"^(?!-?\d+\.?\d*(?:[eE][-+]?\d+)?$)('*[=+\-@\t\r])"
ESCAPED_FORMULA = r"^'('*[=+\-@\t\r])"
TEXT_COLUMNS = frozenset(
    {"path", "plate", "plate_id", "well", "key", "chunk", "channel", "part", "group", "split", "label", "predicted"}
    | {"experiment", "class", "source", "features", "classifier", "chosen", "problem", "reason", "flags", "data"}
    | {"condition", "name", "band", "most_changed", "not_called", "subject", "negative", "nearest"}
    | {"movie", "phase", "phase_alone", "image", "batch", "verdict", "unique_to", "note"}
)


def with_text_replaced(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    table = table.copy()
    for column in table.select_dtypes(["object", "string"]):
        texts = pd.Series([value for value in table[column].unique() if isinstance(value, str)], dtype=object)
        changed = texts.str.replace(pattern, replacement, regex=True)
        if (differs := changed != texts).any():
            table[column] = table[column].replace(dict(zip(texts[differs], changed[differs], strict=True)))
    table.columns = pd.Index(table.columns, dtype=object).str.replace(pattern, replacement, regex=True)
    return table


def write_parts(tables: Iterable[pd.DataFrame], path: str | Path, simulated: bool = False) -> None:
    """Parts of one table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, table in enumerate(tables):
            safe = with_text_replaced(table.assign(data="simulated") if simulated else table, FORMULA, r"'\1")
            safe.to_csv(file, header=not number, index=False, float_format="%.8g", lineterminator="\n")


def write_result(table: pd.DataFrame, path: str | Path, simulated: bool = False) -> None:
    write_parts([table], path, simulated)


def write_exclusions(excluded: Exclusions, path: str | Path) -> None:
    write_result(pd.DataFrame(excluded, columns=["path", "reason"]), path)


def read_result(path: str | Path, all_text: bool = False, columns: Collection[str] = ()) -> pd.DataFrame:
    """Undo `write_result`. Blank text is "", and a blank number is NaN."""
    types: dict[str, type] = defaultdict(lambda: str) if all_text else dict.fromkeys(TEXT_COLUMNS, str)
    wanted = columns.__contains__ if columns else None
    table = pd.read_csv(path, usecols=wanted, dtype=types, keep_default_na=False, na_values=[""])
    text = [column for column in table if all_text or column in TEXT_COLUMNS]
    table[text] = table[text].fillna("")
    return with_text_replaced(table, ESCAPED_FORMULA, r"\1")


def read_results(paths: Iterable[str | Path]) -> pd.DataFrame:
    tables = [read_result(path) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def read_exclusions(paths: Iterable[str | Path]) -> Exclusions:
    return list(read_results(paths)[["path", "reason"]].itertuples(index=False, name=None))


def write_json(content: Any, path: str | Path) -> None:
    write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", path)


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))
