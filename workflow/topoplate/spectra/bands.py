"""Which parts of the axis decide."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.scores import score
from topoplate.spectra.benchmark import trial_of
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import band_persistence

REGION = 50  # /cm


def deciding_bands(spectra: Spectra, seed: int) -> pd.DataFrame:
    """What a logistic regression tells from the band persistence of each region alone, in folds by subject."""
    axis, trial = spectra.axis, trial_of(spectra, 5, seed, nested=False)
    width = REGION * np.ceil(2 * (axis[1] - axis[0]) / REGION)  # holds two points at least
    starts = axis // width * width
    table = pd.DataFrame({"group": trial.groups, "label": trial.codes, "fold": trial.fold_of})

    def alone(inside: NDArray) -> dict[str, float]:
        values = band_persistence(axis[inside], spectra.intensities[0][:, inside])[0]
        scores = score(table.assign(predicted=trial.out_of_fold(values, CLASSIFIERS["logistic"])), seed)
        ends = {end: scores[f"balanced_accuracy_{end}"] for end in ("low", "high")}
        return {"balanced_accuracy": scores["balanced_accuracy"], **ends, "chance": 1 / len(trial.names)}

    regions = [start for start in np.unique(starts) if (starts == start).sum() > 1]
    return pd.DataFrame({"start": start, "end": start + width} | alone(starts == start) for start in regions)
