"""The wells of a screen. Fields of one well share its treatment, so the well is what counts as a replicate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.groups import groups_of, per_field
from topoplate.plates.matching import matching
from topoplate.plates.plate_names import PlateAliases


@dataclass(frozen=True)
class Contrast:
    """What is compared with what."""

    control: Mapping[str, list[str]]
    condition: Sequence[str]  # columns
    plates: PlateAliases


def conditions_of(fields: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """The columns' values together. Blank where the first is."""
    values = pd.concat([per_field(fields, column, "effects.condition") for column in columns], axis=1)
    joined = pd.Series([", ".join(filter(None, row)) for row in values.to_numpy()], fields.index, str)
    return joined.where(values.iloc[:, 0] != "", "")


def comparable_fields(fields: pd.DataFrame, usable: pd.Series, contrast: Contrast) -> pd.DataFrame:
    """Plate, well, condition and `control` of the usable fields that have a condition, and controls on their plate."""
    is_control = matching(fields, contrast.control, contrast.plates, "effects.control")
    table = pd.DataFrame(
        {
            "plate": groups_of(fields, "plate"),
            "well": fields["well"],
            "condition": conditions_of(fields, contrast.condition).mask(is_control, "control"),
            "control": is_control,
        }
    )
    table = table[usable & (table["condition"] != "")]
    kinds = table.drop_duplicates()
    if len(mixed := kinds[kinds.duplicated(["plate", "well"])]):
        plate, well = mixed[["plate", "well"]].iloc[0]
        raise UserError(f"The fields of well {well} of {plate} differ in their condition, but effects compares wells.")
    table = table[table.groupby("plate")["control"].transform("any")]
    if table["control"].all():
        raise UserError(
            "No plate has both a well of effects.control and a well of another condition among the fields in use. "
            "Conditions are compared with the controls of their own plate."
        )
    return table


def well_means(fields: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Indexed by the columns of `fields`, which are some of the rows of `values`."""
    return values.loc[fields.index].astype(float).groupby([fields[name] for name in fields]).mean().dropna()
