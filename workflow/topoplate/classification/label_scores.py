"""Sensitivity and its kin, for each label against the rest."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.scores import for_each_row

MEASURES = ("sensitivity", "specificity", "precision", "f1", "accuracy")


def against_the_rest(is_label: NDArray[np.bool_], is_called: NDArray[np.bool_]) -> dict[str, float]:
    """What is 0/0 is NaN."""
    hits, rejections = (is_label & is_called).sum(), (~is_label & ~is_called).sum()
    rights = np.array([hits, rejections, hits, 2 * hits, hits + rejections])
    totals = np.array(
        [is_label.sum(), (~is_label).sum(), is_called.sum(), is_label.sum() + is_called.sum(), len(is_label)]
    )
    return dict(zip(MEASURES, rights / np.where(totals, totals, np.nan), strict=True))


def label_table(predictions: pd.DataFrame) -> pd.DataFrame:
    def rows(own: pd.DataFrame) -> list[dict]:
        labels, predicted = own["label"].to_numpy(), own["predicted"].to_numpy()
        return [
            {"label": name, "samples": (labels == name).sum()} | against_the_rest(labels == name, predicted == name)
            for name in sorted(set(labels))
        ]

    return for_each_row(predictions, rows)
