"""Ways in which a design can flatter or defeat any classifier."""

import numpy as np
import pandas as pd

from topoplate.errors import listed


def accuracy_from_batch(labels: pd.Series, batches: pd.Series) -> float:
    """The accuracy of calling every sample by the commonest label of its batch."""
    return float(labels.groupby(batches).value_counts().groupby(level=0).max().sum() / len(labels))


def plate_warnings(labels: pd.Series, groups: pd.Series, plates: pd.Series, section: str) -> list[str]:
    """`section` is the part of the config that holds group_by."""
    warnings = []
    majority, by_plate = labels.value_counts(normalize=True).max(), accuracy_from_batch(labels, plates)
    plates_are_held_out = (groups.groupby(plates).nunique() == 1).all()
    if plates.nunique() > 1 and by_plate >= (1 + majority) / 2 and not np.isclose(majority, 1):
        coincides = "coincides with" if by_plate == 1 else "largely coincides with"
        remedy = (
            "Whole plates are held out, so a label can be learnt only from its other plates."
            if plates_are_held_out
            else f"A classifier may be telling plates apart, not biology. Set {section}.group_by: plate if each label "
            "has several plates, or put every label on each plate."
        )
        warnings.append(
            f"The label {coincides} the plate: they are confounded, and the plate alone gives {by_plate:.0%} accuracy. "
            + remedy
        )
    return warnings


def design_warnings(labels: pd.Series, groups: pd.Series, plates: pd.Series) -> list[str]:
    warnings, counts = plate_warnings(labels, groups, plates, "split"), groups.groupby(labels).nunique()
    if len(lonely := counts.index[counts == 1]):
        warnings.append(f"These labels cannot be learnt, since each has only one group: {listed(lonely)}.")
    return warnings
