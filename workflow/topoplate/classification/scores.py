"""From out-of-fold predictions to the result table."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.intervals import group_interval


def accuracy(counts: NDArray) -> NDArray:
    """Counts are, label by label, those predicted rightly and then all."""
    right, total = np.split(counts, 2, axis=-1)
    return right.sum(axis=-1) / total.sum(axis=-1)


def balanced_accuracy(counts: NDArray) -> NDArray:
    """Of one row of counts, over the labels that it has. Of resamples, a label that one has lost keeps its usual share.

    Left out instead, it would make a constant answer look perfect whenever a rare label's few groups are not drawn.
    """
    right, total = np.split(counts, 2, axis=-1)
    all_right, all_total = np.atleast_2d(right).sum(axis=0), np.atleast_2d(total).sum(axis=0)
    shares = np.where(total > 0, right / np.maximum(total, 1), all_right / np.maximum(all_total, 1))
    return shares.sum(axis=-1) / (all_total > 0).sum()


def right_by_group(predictions: pd.DataFrame) -> pd.DataFrame:
    right = predictions["label"] == predictions["predicted"]
    return right.groupby([predictions["group"], predictions["label"]]).agg(["sum", "size"]).unstack(fill_value=0)


def paired_difference(predictions: pd.DataFrame, against: pd.Series, seed: int) -> dict[str, float]:
    """Balanced accuracy, less that of other predictions of the same samples. One resample serves both."""

    def difference(counts: NDArray) -> NDArray:
        return np.subtract(*map(balanced_accuracy, np.split(counts, 2, axis=-1)))

    ours, theirs = (right_by_group(own).to_numpy(float) for own in (predictions, predictions.assign(predicted=against)))
    counts = np.hstack([ours, theirs])
    low, high = group_interval(counts, difference, seed)
    return {
        "balanced_accuracy": float(balanced_accuracy(ours.sum(axis=0))),
        "against": float(balanced_accuracy(theirs.sum(axis=0))),
        "difference": float(difference(counts.sum(axis=0))),
        "difference_low": low,
        "difference_high": high,
        "samples": len(predictions),
        "groups": len(counts),
    }


def score(predictions: pd.DataFrame, seed: int) -> dict[str, float]:
    by_group = right_by_group(predictions)
    counts = by_group.to_numpy(float)
    scores = {}
    for measure in (accuracy, balanced_accuracy):
        name = measure.__name__
        scores[name] = float(measure(counts.sum(axis=0)))
        scores[f"{name}_low"], scores[f"{name}_high"] = group_interval(counts, measure, seed)
    called = predictions["predicted"].value_counts().reindex(by_group["sum"].columns, fill_value=0)
    return scores | {
        "macro_f1": (2 * by_group["sum"].sum() / (by_group["size"].sum() + called)).mean(),
        "samples": len(predictions),
        "groups": len(counts),
        "folds": predictions["fold"].nunique(),
    }


def for_each_row(predictions: pd.DataFrame, measure: Callable[[pd.DataFrame], list[dict]]) -> pd.DataFrame:
    """Measure each row of the result table: a source, a feature set and a classifier."""
    by = [column for column in ("source", "features", "classifier") if column in predictions]
    rows = predictions.reset_index(drop=True).groupby(by, sort=False)
    return pd.DataFrame(dict(zip(by, names, strict=True)) | line for names, row in rows for line in measure(row))


def score_table(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    return for_each_row(predictions, lambda row: [score(row, seed)])
