"""Differences between rows of the benchmark, on the same fields. Pairing makes them far surer than two intervals."""

from collections.abc import Iterable

import pandas as pd

from topoplate.baselines import SELECTED, WITH_COUNTS
from topoplate.classification.scores import paired_difference
from topoplate.plates.channels import BRIGHTFIELD, SOURCES, STAIN
from topoplate.plates.places import PLACES

PLATE_PAIRS = [
    *(((source, name), (source, "count_area")) for source in SOURCES for name in (WITH_COUNTS, "topology")),
    *(((BRIGHTFIELD, name), (STAIN, name)) for name in (SELECTED, "topology", "count_area")),
]


def compared_rows(
    predictions: pd.DataFrame, pairs: Iterable[tuple[tuple, tuple]], by: list[str], same: list[str], seed: int
) -> pd.DataFrame:
    """Rows are named by their values of `by`, and samples by `same`. A pair that was not tried is passed over."""
    rows = dict(list(predictions[predictions["classifier"] == SELECTED].reset_index().groupby(by)))
    names, compared = [*by, *(f"against_{name}" for name in by)], []
    for first, second in (pair for pair in pairs if set(pair) <= rows.keys()):
        both = rows[first].merge(rows[second][[*same, "predicted"]], on=same, suffixes=("", "_against"))
        if len(both):
            scores = paired_difference(both, both["predicted_against"], seed)
            compared.append(dict(zip(names, first + second, strict=True)) | scores)
    return pd.DataFrame(compared, columns=None if compared else names)


def compared_features(predictions: pd.DataFrame, pairs: Iterable[tuple[str, str]], seed: int) -> pd.DataFrame:
    """Of one trial."""
    return compared_rows(predictions, (((ours,), (theirs,)) for ours, theirs in pairs), ["features"], ["sample"], seed)


def comparison_table(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """What topology adds to count and area, and what is lost without the stain, in balanced accuracy."""
    return compared_rows(predictions, PLATE_PAIRS, ["source", "features"], PLACES, seed)
