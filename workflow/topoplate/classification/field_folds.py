"""Which fields of plates are benchmarked, and in which fold. Both sources share one assignment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topoplate.classification.folds import grouped_folds
from topoplate.errors import UserError, listed
from topoplate.lots import lot
from topoplate.plates.groups import groups_of, per_field
from topoplate.plates.places import PLACES


@dataclass(frozen=True)
class Benchmark:
    label: str
    group_by: str
    folds: int | str
    max_fields: int | None  # of each label
    seed: int


def assign_folds(fields: pd.DataFrame, sources: pd.DataFrame, settings: Benchmark) -> pd.DataFrame:
    """`fields` have their place and layout. `sources` has a column for each source: whether it takes the field."""
    labels, groups = per_field(fields, settings.label, "classify.label"), groups_of(fields, settings.group_by)
    rows = (labels != "") & (groups != "") & sources.any(axis=1)
    if settings.max_fields:
        lots = [lot(str(place), settings.seed, "classify") for place in fields[PLACES].itertuples(False, None)]
        rows &= pd.Series(lots, rows.index).where(rows).groupby(labels).rank(method="first") <= settings.max_fields
    if labels[rows].nunique() < 2:
        raise UserError(
            f'classify.label is "{settings.label}", which needs two values or more among the fields in use. '
            f"It has: {listed(labels[rows].unique())}."
        )
    table = fields.loc[rows, PLACES].assign(label=labels, group=groups).join(sources)
    # Where few wells are stained, those too are spread over the folds.
    strata = table.groupby(["label", *sources]).ngroup().to_numpy()
    return table.assign(fold=1 + grouped_folds(strata, np.asarray(table["group"], str), settings.folds, settings.seed))
