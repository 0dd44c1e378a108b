"""The user's table of spectra, or sheet of instrument files: who and what each row is."""

import re
from collections.abc import Mapping
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.settings import Config
from topoplate.tables.cells import read_sheets
from topoplate.tables.columns import column_named, stacked_tables, whole_numbers
from topoplate.tables.file_lists import FILE_SPELLINGS, names_in, paths_beside, refuse_repeats, refuse_respellings
from topoplate.tables.matching import rows_matching

TRAINING, TEST = "training", "test"
FEWEST_POINTS = 20
WAVENUMBER = re.compile(r"([^\d-]*)(-?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)([ _(\[]*(?:1? ?/ ?cm|cm.{0,3})?[)\]]?)", re.I)
UNKNOWN = ("na", "n/a", "#n/a", "nan", "?", "-", "unknown")  # as a subject or a label
Classes = Mapping[str, list[str]]  # the labels that make up each class


def wavenumbers(names: list[str]) -> dict[str, float]:
    """The longest run of headings that are spelled alike and rise or fall evenly, such as 400, X400 or 400 /cm."""
    runs: list[list[tuple[str, float]]] = [[]]
    for spelling, alike in groupby(names, lambda name: (own := WAVENUMBER.fullmatch(name)) and own.group(1, 3)):
        if spelling:
            run = [(name, float(WAVENUMBER.sub(r"\2", name).replace(",", "."))) for name in alike]
            steps = np.diff([value for _, value in run])
            shares = steps / (np.median(steps) or 1) if len(steps) else steps
            inner = np.arange(len(steps)) % max(1, len(steps) - 1) > 0  # a leap there is a part that was cut out
            ends = [0, *(1 + np.flatnonzero((shares <= 0) | ((shares > 20) & ~inner))), len(run)]
            runs += (run[start:end] for start, end in pairwise(ends))
    longest = max(runs, key=len)
    return dict(longest)


def is_wide(names: list[str]) -> bool:
    return len(wavenumbers(names)) >= FEWEST_POINTS


def read_spectra_table(file: str) -> pd.DataFrame:
    """A sheet's paths become absolute."""
    path = Path(file)
    wanted = "wavenumbers as headings, with a spectrum in each row, or a column path that lists instrument files"
    table = stacked_tables(path, read_sheets(path), lambda own: is_wide(own) or "path" in own, FILE_SPELLINGS, wanted)
    if table.empty:
        raise UserError(f"{path.name} has a header but no spectra.")
    if is_wide(list(table)):
        # Sheets of one workbook may have different axes, which would be taken for metadata.
        if len(wavenumbers([name for name in table if name not in wavenumbers(list(table))])) >= FEWEST_POINTS:
            raise UserError(f"{path.name} has two runs of wavenumbers as headings. Give all its spectra one axis.")
        return table
    table["path"] = paths_beside(path, table["path"])
    table["index"] = whole_numbers(table["spectrum_index"], blank=-1) if "spectrum_index" in table else -1
    refuse_repeats(table[["path", "index"]], "file")
    return table


def classes_of(labels: pd.Series, classes: Classes | None) -> pd.Series:
    """Blank for a label that no class takes."""
    if not classes:
        return labels
    members = {name.casefold(): name for name in classes} | {
        own.casefold(): name for name in classes for own in classes[name]
    }
    return labels.str.casefold().map(members).fillna("")


def check_classes(labels: pd.Series, classes: Classes, setting: str) -> None:
    known, named = sorted(set(labels) - {""}), [label.casefold() for own in classes.values() for label in own]
    for label in (label for own in classes.values() for label in own):
        if label.casefold() not in map(str.casefold, known):
            raise UserError(
                f'config: {setting} names "{label}", but the labels are: {listed(known)}.{did_you_mean(label, known)}'
            )
        if named.count(label.casefold()) > 1:
            raise UserError(f'config: {setting} names "{label}" twice. A label can be in one class only.')


def refuse_twins(subjects: pd.Series) -> None:
    """P1, p01 and P 1 would be held out apart, though they are probably one."""
    names = pd.Series(subjects.unique(), dtype=object)
    plain = names.str.casefold().str.replace(r"(?<!\d)0+(?=\d)|(?<=\D)[ _-]+", "", regex=True)
    if len(twins := names[plain.duplicated()]):
        first = names[plain == plain[twins.index[0]]].iloc[0]
        raise UserError(f'There are subjects "{first}" and "{twins.iloc[0]}". If they are one, spell them alike.')


def list_spectra(settings: Config) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each file of the config, the rows in use: their cells, and their subject, label and side."""

    def described(table: pd.DataFrame, side: str | pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
        told, rows = table.drop(columns=list(wavenumbers(list(table)))), pd.DataFrame({"side": side}, table.index)
        for key in ("subject", "label"):
            optional = "model" in settings and not column_named(settings[key], told)
            rows[key] = "" if optional else names_in(told, settings[key], f"spectra.{key}")
            rows[key] = rows[key].mask(rows[key].str.casefold().isin(UNKNOWN), "")
        return table, rows

    table = read_spectra_table(settings["table"])
    tested = pd.Series("model" in settings, table.index)
    used = rows_matching(table, settings["include"], "spectra.include") if "include" in settings else ~tested | tested
    if "test" in settings:
        used |= (chosen := rows_matching(table, settings["test"], "spectra.test"))
        tested |= chosen
    parts = [described(table[used], tested[used].map({True: TEST, False: TRAINING}))]
    if "test_table" in settings:
        parts.append(described(read_spectra_table(settings["test_table"]), TEST))
    rows = pd.concat(rows for _, rows in parts)
    refuse_respellings(rows["label"], settings["label"], "the two tables")
    if "model" not in settings:
        refuse_twins(rows["subject"])
        check_classes(rows["label"], settings.get("classes", {}), "spectra.classes")
        sides = rows.groupby(rows["subject"].str.casefold())["side"].transform("nunique")
        if len(both := rows["subject"][(sides > 1) & (rows["subject"] != "")].unique()):
            raise UserError(
                f"The subjects {listed(both, 5)} have spectra both in the test set and outside it, so the test would "
                "flatter. Put each on one side, or rename them if they are different subjects."
            )
    return parts
