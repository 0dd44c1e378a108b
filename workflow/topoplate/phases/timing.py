"""How many nuclei divide, and how long each phase takes."""

import re

import numpy as np
import pandas as pd
from scipy.stats import CensoredData, ecdf

INTERPHASE = re.compile(r"((early|mid|late)?\W*(g[012]|s)(\W*phase)?[\W_]*)+", re.IGNORECASE)  # such as G2, or G1/S


def is_mitotic(phases: pd.Series, cycle: list[str]) -> pd.Series:
    return phases.isin([name for name in cycle[1:] if not INTERPHASE.fullmatch(name)])


def mitotic_index(nuclei: pd.DataFrame, cycle: list[str]) -> pd.DataFrame:
    """Of the nuclei that lie wholly in view."""
    whole = nuclei[~nuclei["at_edge"]]
    by_frame = is_mitotic(whole["phase"], cycle).groupby([whole["condition"], whole["frame"]])
    return by_frame.agg(nuclei="size", mitotic="sum", mitotic_index="mean").reset_index()


def episodes(nuclei: pd.DataFrame) -> pd.DataFrame:
    """Of one movie: each stretch of one phase whose start was seen. Across a division, the daughters are averaged."""
    previous, frames, phases = (nuclei[column].to_numpy() for column in ("previous", "frame", "phase"))
    changed = (previous >= 0) & (phases != phases[previous])
    start = np.where(changed, np.arange(len(nuclei)), -1)
    for row in np.flatnonzero((previous >= 0) & ~changed):
        start[row] = start[previous[row]]
    last = np.setdiff1d(np.arange(len(nuclei)), previous)  # where tracks are lost, or the movie ends
    ends = pd.DataFrame(
        {
            "start": np.append(start[previous[changed]], start[last]),
            "end": np.append(frames[changed], frames[last]),
            "finished": np.repeat([True, False], [changed.sum(), len(last)]),
        }
    ).query("start >= 0")
    ends = ends[ends["finished"] == ends.groupby("start")["finished"].transform("any")]
    own = ends.groupby("start").agg(end=("end", "mean"), finished=("finished", "any"))
    table = nuclei.iloc[own.index][["movie", "condition", "track", "phase", "frame"]].reset_index(drop=True)
    return table.assign(frames=own["end"].to_numpy() - table["frame"], finished=own["finished"].to_numpy())


def median_duration(own: pd.DataFrame) -> float:
    """Kaplan and Meier's, so that cells still arrested when the movie ends count. NaN if over half are."""
    survival = ecdf(CensoredData.right_censored(own["frames"], ~own["finished"])).sf
    passed = survival.quantiles[survival.probabilities <= 0.5 + 1e-9]
    return float(passed[0]) if len(passed) else np.nan


def duration_table(stretches: pd.DataFrame, cycle: list[str], minutes_per_frame: float | None) -> pd.DataFrame:
    rows = [
        (condition, phase, own["movie"].nunique(), len(own), (~own["finished"]).sum(), median_duration(own))
        for phase in cycle
        for condition, own in stretches[stretches["phase"] == phase].groupby("condition")
    ]
    table = pd.DataFrame(rows, columns=["condition", "phase", "movies", "episodes", "unfinished", "median_frames"])
    return table.assign(median_minutes=table["median_frames"] * minutes_per_frame) if minutes_per_frame else table
