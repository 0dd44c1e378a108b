"""Choosing rows by plate, well, field or layout column, however a plate or well is spelled."""

from collections.abc import Mapping

import pandas as pd

from topoplate.plates.plate_names import PlateAliases, plates_called
from topoplate.plates.wells import well_name
from topoplate.tables.columns import converted
from topoplate.tables.matching import rows_matching


def matching(table: pd.DataFrame, wanted: Mapping[str, list[str]], plates: PlateAliases, setting: str) -> pd.Series:
    def spellings(column: str, value: str) -> list[str]:
        if column == "well":
            return list(converted(pd.Series([value], [f"config: {setting}"]), well_name))
        return plates_called(value, plates) if column == "plate" else [value]

    return rows_matching(table, wanted, setting, spellings, "the layout")
