"""Which diagrams, dimensions and scales tell the labels apart, beyond the count and area of nuclei."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.scores import paired_difference
from topoplate.classification.trial import Trial, choice_score
from topoplate.stores import Record
from topoplate.topology.bands import EDGES, band_limits, band_vectors
from topoplate.topology.feature_sets import DIMENSIONS

MOST_FOLDS = 10  # more are joined, since every part is fitted twice in each


def parts_of(
    diagrams: Iterable[tuple[int, Record]], statistics: pd.DataFrame, counts: pd.DataFrame
) -> Iterator[tuple[dict[str, object], NDArray]]:
    """Each whole diagram by its statistics, then each of its bands. `diagrams` come with their rows' numbers."""
    areas = counts["area_median"]
    nucleus_radius = np.sqrt(areas[areas > 0].median() / np.pi) if areas.any() else 1
    limits = {filtration: band_limits(filtration, nucleus_radius) for filtration in EDGES}
    bands = {names: np.zeros((len(statistics), len(limits[names[0]]), 3)) for names in product(EDGES, DIMENSIONS)}
    for row, record in diagrams:
        for (filtration, dimension), values in bands.items():
            values[row] = band_vectors(record.arrays[f"{filtration}_{dimension}"][:], limits[filtration])
    for (filtration, dimension), values in bands.items():
        names: dict[str, object] = {"diagram": filtration, "dimension": dimension}
        yield (
            names | {"band": "all", "start": np.nan, "end": np.nan},
            statistics.filter(regex=f"^{filtration}_{dimension}_").to_numpy(),
        )
        for number, (start, end) in enumerate(limits[filtration]):
            yield names | {"band": str(number + 1), "start": start, "end": end}, values[:, number]


def signal_table(
    trial: Trial, parts: Iterable[tuple[Mapping[str, object], NDArray]], baseline: NDArray
) -> pd.DataFrame:
    """Logistic regression in the benchmark's folds: on each part alone, and on the part together with the baseline."""
    trial = Trial(trial.names[trial.codes], trial.groups, trial.fold_of % MOST_FOLDS, trial.seed, nested=False)
    logistic = CLASSIFIERS["logistic"]

    def predicted(values: NDArray) -> pd.Series:
        return pd.Series(trial.names[trial.out_of_fold(values, logistic)])

    samples, without = pd.DataFrame({"group": trial.groups, "label": trial.names[trial.codes]}), predicted(baseline)
    rows = []
    for names, values in parts:
        alone = choice_score(trial.codes, trial.out_of_fold(values, logistic))
        together = samples.assign(predicted=predicted(np.hstack([values, baseline])))
        rows.append({**names, "alone": alone} | paired_difference(together, without, trial.seed))
    return pd.DataFrame(rows)
