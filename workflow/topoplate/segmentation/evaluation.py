"""From the counts of fields to the score tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.intervals import group_interval
from topoplate.plates.places import FIELD
from topoplate.segmentation.scores import ratio

PIXELS = ["true_pixels", "predicted_pixels", "shared_pixels"]
OBJECTS = ["true_objects", "predicted_objects", "matched_objects"]


def iou(counts: NDArray) -> NDArray:
    true, predicted, shared = counts.T
    return ratio(shared, true + predicted - shared)


def object_f1(counts: NDArray) -> NDArray:
    true, predicted, matched = counts.T
    return ratio(2 * matched, true + predicted)


def mean_of(counts: NDArray) -> NDArray:
    return ratio(*counts.T)


def score_fields(counts: list[dict], used: pd.DataFrame) -> pd.DataFrame:
    """Scores for each field and class. `used` are the manifest's fields; any others are dropped."""
    rows = pd.DataFrame(counts, columns=[*FIELD, "group", "class", "pixels", *PIXELS, *OBJECTS])
    if counts and "loss" in counts[0]:
        rows["loss"] = [row["loss"] for row in counts]
    table = used.reset_index().merge(rows, on=FIELD)
    if table.empty:
        raise UserError("Every field that could be scored is excluded. See tables/exclusions.csv.")
    true, predicted, shared = table[PIXELS].to_numpy().T
    table["iou"] = iou(table[PIXELS].to_numpy())
    table["background_iou"] = ratio(table["pixels"] - true - predicted + shared, table["pixels"] - shared)
    table["object_f1"] = object_f1(table[OBJECTS].to_numpy(float))
    table["count_error"] = ratio(table["predicted_objects"] - table["true_objects"], table["true_objects"])
    return table


def summarise(fields: pd.DataFrame, seed: int) -> dict[str, float]:
    """One class's scores. Pooled ones sum the counts of all fields first; `mean_` ones are the dissertation's rows."""

    def pooled(name: str, counts: pd.DataFrame, score: Callable[[NDArray], NDArray]) -> dict[str, float]:
        by_group = counts.astype(float).groupby(fields["group"]).sum(min_count=1).to_numpy()
        low, high = group_interval(by_group, score, seed)
        return {name: float(score(by_group.sum(axis=0))), f"{name}_low": low, f"{name}_high": high}

    defined = fields[fields["iou"].notna()]
    errors = pd.concat([fields["count_error"].abs().fillna(0), fields["count_error"].notna()], axis=1)
    true, predicted, matched = fields[OBJECTS].astype(float).sum(min_count=1)
    return {
        **pooled("iou", fields[PIXELS], iou),
        **pooled("object_f1", fields[OBJECTS], object_f1),
        "object_precision": float(ratio(matched, predicted)),
        "object_recall": float(ratio(matched, true)),
        **pooled("count_error", errors, mean_of),
        "count_bias": float(ratio(predicted - true, true)),
        "mean_object_iou": defined["iou"].mean(),
        "mean_background_iou": defined["background_iou"].mean(),
        "mean_total_iou": (defined["iou"] + defined["background_iou"]).mean() / 2,
        "max_object_iou": defined["iou"].max(),
        "nothing_iou": 0.0 if fields["true_pixels"].any() else np.nan,
        "nothing_total_iou": (1 - defined["true_pixels"] / defined["pixels"]).mean() / 2,
        "fields": len(fields),
        "undefined_fields": len(fields) - len(defined),
        "groups": fields["group"].nunique(),
    }


def score_table(fields: pd.DataFrame, by: list[str], seed: int) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(by, names, strict=True)) | summarise(rows, seed) for names, rows in fields.groupby(by, sort=False)
    )
