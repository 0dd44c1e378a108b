"""The whole evaluation in one call."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from topoplate.classification.candidates import Classifier, FeatureSet
from topoplate.classification.classifiers import named
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.trial import Trial


def evaluate(
    feature_sets: Mapping[str, FeatureSet],
    labels: ArrayLike,
    groups: ArrayLike,
    classifiers: Sequence[str] | Mapping[str, Classifier],
    folds: int | str = 5,
    seed: int = 0,
    threads: int = 1,
    **columns: Any,
) -> pd.DataFrame:
    """Every out-of-fold prediction: of each feature set and classifier, the selected ones, and the majority.

    `columns` are the `source` and `about` of `Trial.predictions`.
    """
    trial = Trial(labels, groups, folds, seed)
    outcomes: Outcomes = {}
    for name, features in feature_sets.items():
        outcomes |= trial.run(
            name, features, classifiers if isinstance(classifiers, Mapping) else named(classifiers), threads
        )
    return trial.predictions(outcomes, **columns)
