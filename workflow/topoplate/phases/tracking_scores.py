"""Tracks and phases against those that a simulation knows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from topoplate.phases.examples import nearest_rows
from topoplate.simulate.movies import RADIUS

DIVISION_SLACK = 3  # frames: two sets of chromosomes are found as one until they have parted


def divisions(nuclei: pd.DataFrame, reach: float) -> NDArray:
    previous = nuclei["previous"][nuclei["previous"] >= 0]
    mothers = nuclei.iloc[previous[previous.duplicated()]]
    return mothers[["x", "y", "frame"]].to_numpy(float) / [reach, reach, DIVISION_SLACK + 0.5]


def tracking_counts(found: pd.DataFrame, true: pd.DataFrame, diameter: float) -> list[dict]:
    """Of one movie: how many of each thing are right, were found, and are true."""
    match = nearest_rows(found, true, diameter / 2)
    match[pd.Series(match).duplicated()] = -1
    before, true_before = found["previous"].to_numpy(), true["previous"].to_numpy()
    linked = (before >= 0) & (match >= 0) & (match[before] >= 0) & (true_before[match] == match[before])
    ours, theirs = divisions(found, diameter), divisions(true, diameter)
    distances, partners = KDTree(theirs).query(ours, p=np.inf)
    counts = {
        "nuclei": ((match >= 0).sum(), len(found), len(true)),
        "links": (linked.sum(), (before >= 0).sum(), (true_before >= 0).sum()),
        "divisions": (len(set(partners[distances <= 1])), len(ours), len(theirs)),
    }
    for column in ("phase_alone", "phase"):
        if column in found:
            right = (found[column].to_numpy() == true["phase"].to_numpy()[match])[match >= 0]
            counts[column] = (right.sum(), len(right), len(right))
    return [dict(zip(("name", "right", "found", "true"), (name, *own), strict=True)) for name, own in counts.items()]


def simulation_table(movies: dict[str, pd.DataFrame], truth: pd.DataFrame, labelled: set[str]) -> pd.DataFrame:
    """Phases count only in the movies that gave no labels."""
    counts = []
    for name, found in movies.items():
        scored = found.drop(columns=["phase", "phase_alone"]) if name in labelled else found
        counts += tracking_counts(scored, truth[truth["movie"] == name], 2 * RADIUS)
    table = pd.DataFrame(counts).groupby("name", sort=False, as_index=False).sum()
    return table.assign(precision=table["right"] / table["found"], recall=table["right"] / table["true"])
