"""How well each feature from brightfield agrees with the same feature from the stain."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from topoplate.segmentation.scores import ratio
from topoplate.topology.feature_files import read_values_at


def agreement(stain: pd.DataFrame, brightfield: pd.DataFrame) -> pd.DataFrame:
    """A row for each column, over the same fields. Blank where the stain's values do not vary.

    Correlation forgives a shift or a change of scale, which a classifier can learn. Lin's concordance does not.
    """
    true, predicted = stain.to_numpy(float), brightfield.to_numpy(float)
    shift = predicted.mean(axis=0) - true.mean(axis=0)
    true_spread = np.where(np.ptp(true, axis=0) > 0, true.std(axis=0), np.nan)
    covariance = ((true - true.mean(axis=0)) * (predicted - predicted.mean(axis=0))).mean(axis=0)
    return pd.DataFrame(
        {
            "feature": stain.columns,
            "correlation": ratio(covariance, true_spread * predicted.std(axis=0) * (np.ptp(predicted, axis=0) > 0)),
            "concordance": 2 * covariance / (true_spread**2 + predicted.var(axis=0) + shift**2),
            "shift_in_sd": shift / true_spread,
            "fields": len(true),
        }
    )


def agreement_table(files: Mapping[str, tuple[str, str]], places: pd.DataFrame) -> pd.DataFrame:
    """`files` are each feature set's two, the stain's first. `places` are the fields to compare."""
    tables = {name: agreement(*(read_values_at(path, places) for path in pair)) for name, pair in files.items()}
    return pd.concat(tables, names=["features", None]).reset_index("features").drop_duplicates("feature")
