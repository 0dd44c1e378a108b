"""Choosing rows by their values, as `plates.include` and `spectra.test` do."""

from collections.abc import Callable, Mapping

import pandas as pd

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.tables.columns import require_column


def rows_matching(
    table: pd.DataFrame,
    wanted: Mapping[str, list[str]],
    setting: str,
    spellings: Callable[[str, str], list[str]] = lambda column, value: [value],
    holder: str = "the table",
) -> pd.Series:
    """The rows that have one of the listed values in every listed column."""
    chosen = pd.Series(True, table.index)
    for name, values in wanted.items():
        column = require_column(name, table, f"a column of {setting}", holder)
        present = table[column].astype(str).str.casefold()
        accepted = set()
        for value in values:
            found = {spelling.casefold() for spelling in spellings(column, value)}
            if not present.isin(found).any():  # a program may have written 0 as 0.0
                found = {f"{spelling}.0" for spelling in found if spelling.removeprefix("-").isdigit()}
            if not present.isin(found).any():
                known = sorted(set(table[column].astype(str)) - {""})
                raise UserError(
                    f'config: {setting} asks for {column} "{value}", but there are only: {listed(known)}.'
                    f"{did_you_mean(value, known)}"
                )
            accepted |= found
        chosen &= present.isin(accepted)
    if not chosen.any():
        raise UserError(f"config: nothing meets every condition of {setting} at once.")
    return chosen
