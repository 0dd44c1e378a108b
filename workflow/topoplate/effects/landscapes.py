"""Each condition's mean landscape, with a confidence band from its wells."""

import numpy as np
import pandas as pd
from scipy import stats

from topoplate.topology.feature_sets import RESOLUTION

HIGHEST_LAYER = r"^\w+_(h\d)_landscape_1_(\d+)$"


def mean_landscapes(wells: pd.DataFrame, grid_radius: float, unit: str) -> pd.DataFrame:
    """From the wells' landscapes. Each plate is first moved so that its controls lie on those of all plates.

    The band is Student's 95% interval at each radius, and is blank for a single well.
    """
    wells = wells.filter(regex=HIGHEST_LAYER)
    controls = wells.xs(True, level="control")
    offsets = controls.groupby("plate").mean() - controls.mean()
    conditions = (wells - offsets.loc[wells.index.get_level_values("plate")].to_numpy()).groupby(
        ["control", "condition"]
    )
    means, counts = conditions.mean(), conditions.size()
    margins = conditions.sem().mul(stats.t.ppf(0.975, counts - 1), axis=0)
    columns = {"mean": means, "low": means - margins, "high": means + margins}
    table = pd.DataFrame({name: values.rename_axis(columns="feature").stack() for name, values in columns.items()})
    table = table.join(counts.rename("wells")).reset_index()
    dimensions, points = table.pop("feature").str.extract(HIGHEST_LAYER).to_numpy().T
    table.insert(2, "dimension", dimensions)
    table.insert(3, "radius", np.linspace(0, grid_radius, RESOLUTION)[points.astype(int)])
    return table.assign(unit=unit)
