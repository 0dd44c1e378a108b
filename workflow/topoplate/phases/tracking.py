"""Following nuclei from frame to frame, and through their divisions."""

import numpy as np
import pandas as pd
from laptrack import LapTrack
from numpy.typing import NDArray
from scipy.spatial import KDTree

from topoplate.phases.movie_list import LONGEST_GAP

LONGEST_STEP = 1.5  # in diameters
FEWEST_FOR_DRIFT, MOST_UNEQUAL = 5, 2.5  # nuclei; and the ratio of two sisters' areas
BRIEFEST_DAUGHTER = 3  # frames; anything briefer was a piece of its mother


def steadied(places: list[NDArray]) -> list[NDArray]:
    """Each frame's places, less the drift that its nuclei share."""
    drift, steady, last = np.zeros(2), [], np.empty((0, 2))
    for own in places:
        if min(len(own), len(last)) >= FEWEST_FOR_DRIFT:
            drift = drift + np.median(own - drift - last[KDTree(last).query(own - drift)[1]], axis=0)
        steady.append(own - drift)
        last = steady[-1] if len(own) else last
    return steady


def predecessors(nuclei: pd.DataFrame, diameter: float) -> NDArray[np.int_]:
    """The row that each nucleus comes from, or -1. Rows are in the order of their frames."""
    previous = np.full(len(nuclei), -1)
    if nuclei["frame"].nunique() < 2:
        return previous
    starts = np.searchsorted(nuclei["frame"], np.arange(nuclei["frame"].max() + 2))
    reach = LONGEST_STEP**2
    # Its own prices for a broken link follow the usual step, and would break every leap of anaphase.
    prices = dict.fromkeys(("track_start", "track_end", "segment_start", "segment_end", "no_splitting"), reach / 2)
    tracker = LapTrack(
        cutoff=reach,
        gap_closing_cutoff=reach,
        splitting_cutoff=reach,
        gap_closing_max_frame_count=LONGEST_GAP + 1,
        **{f"{name}_cost": price for name, price in prices.items()},  # type: ignore[arg-type]
    )
    places = steadied(np.split(nuclei[["x", "y"]].to_numpy() / diameter, starts[1:-1]))
    for (frame, number), (later, other) in tracker.predict(places).edges:
        previous[starts[later] + other] = starts[frame] + number
    return previous


def without_strangers(previous: NDArray, nuclei: pd.DataFrame) -> NDArray:
    """A nucleus that comes into view beside another is not its sister, and nor is one of a very different size."""
    previous, places = previous.copy(), nuclei[["x", "y"]].to_numpy()
    sisters = nuclei[(previous >= 0) & pd.Series(previous).duplicated(keep=False)]
    for mother, pair in sisters.groupby(previous[sisters.index]):
        if pair["at_edge"].any() or pair["area"].max() > MOST_UNEQUAL * pair["area"].min():
            previous[pair.index[np.linalg.norm(places[pair.index] - places[mother], axis=1).argmax()]] = -1
    return previous


def without_brief_daughters(previous: NDArray, frames: NDArray) -> NDArray:
    last, previous = frames.copy(), previous.copy()
    for row in np.flatnonzero(previous >= 0)[::-1]:
        last[previous[row]] = max(last[previous[row]], last[row])
    children = np.bincount(previous + 1, minlength=len(previous) + 1)
    for row in np.flatnonzero(
        (previous >= 0) & (last - frames + 1 < BRIEFEST_DAUGHTER) & (last < frames.max(initial=0))
    ):
        if children[previous[row] + 1] > 1:
            children[previous[row] + 1] -= 1
            previous[row] = -1
    return previous


def lineages(previous: NDArray) -> pd.DataFrame:
    """Numbers from 1. A track ends at a division, and its daughters' tracks have it as their parent; 0 is none."""
    has_sister = np.bincount(previous + 1)[previous + 1] > 1
    track, parent, lineage = (np.zeros(len(previous), int) for _ in range(3))
    begins = (previous < 0) | has_sister
    track[begins], lineage[previous < 0] = 1 + np.arange(begins.sum()), 1 + np.arange((previous < 0).sum())
    for row in np.flatnonzero(previous >= 0):
        before = previous[row]
        lineage[row] = lineage[before]
        track[row], parent[row] = (track[row], track[before]) if begins[row] else (track[before], parent[before])
    return pd.DataFrame({"previous": previous, "track": track, "parent": parent, "lineage": lineage})


def with_tracks(nuclei: pd.DataFrame, diameter: float) -> pd.DataFrame:
    previous = without_brief_daughters(predecessors(nuclei, diameter), nuclei["frame"].to_numpy())
    previous = without_strangers(previous, nuclei)
    return nuclei.join(lineages(previous))
