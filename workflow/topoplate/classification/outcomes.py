"""What cross-validation found for each candidate, as it passes from job to job."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.candidates import Candidate
from topoplate.stores import Record, read_store, write_store


class Outcome(NamedTuple):
    predicted: NDArray  # out of fold, for every sample
    inner_scores: NDArray  # for each outer fold, from its training samples alone
    seconds: NDArray  # to fit on one outer fold's training samples, and to predict one sample


Outcomes = dict[Candidate, Outcome]


def write_outcomes(path: str, outcomes: Outcomes) -> None:
    records = (
        Record(str(candidate), outcome._asdict(), candidate._asdict()) for candidate, outcome in outcomes.items()
    )
    write_store(path, records)


def read_outcomes(paths: Iterable[str]) -> Outcomes:
    return {
        Candidate(**record.facts): Outcome(**{name: array[:] for name, array in record.arrays.items()})
        for path in paths
        for record in read_store(path)
    }


def time_table(outcomes: Outcomes) -> pd.DataFrame:
    """The mean over a classifier's settings."""
    rows = [(c.features, c.classifier, o.seconds[0], 1000 * o.seconds[1]) for c, o in outcomes.items()]
    times = pd.DataFrame(rows, columns=["features", "classifier", "fit_s", "predict_ms_per_sample"])
    return times.groupby(["features", "classifier"], sort=False, as_index=False).mean()
