"""The evaluator beside a plain scikit-learn loop over the same grid and the same outer and inner folds."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from timing import Row, seconds
from topoplate.classification.candidates import FeatureSet, Problem
from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.trial import Trial
from topoplate.topology.feature_sets import COLUMNS

FIELDS = 6000


def plain_loop(values: NDArray, trial: Trial) -> NDArray:
    """Every classifier's own choice is refitted and tested, as the result table needs. Returns the overall choice's."""

    def predict(name: str, value: float, training: NDArray, tested: NDArray) -> NDArray:
        problem = Problem(training.sum(), values.shape[1], trial.seed)
        model = SVC(C=value, gamma="auto") if name == "svm" else CLASSIFIERS[name].build(value, problem)
        return (
            make_pipeline(StandardScaler(), model).fit(values[training], trial.codes[training]).predict(values[tested])
        )

    predicted = np.empty_like(trial.codes)
    for outer, inners in trial.splits:
        choices = []
        for name, classifier in CLASSIFIERS.items():
            scores = {
                value: np.mean(
                    [
                        balanced_accuracy_score(trial.codes[own], predict(name, value, ~outer & ~own, own))
                        for own in inners
                    ]
                )
                for value in classifier.values
            }
            best = max(scores, key=scores.__getitem__)
            choices.append((scores[best], predict(name, best, ~outer, outer)))
        predicted[outer] = max(choices, key=lambda choice: choice[0])[1]
    return predicted


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    """The features are as many as `topology` has, and as correlated: mixtures of 30 sources."""
    random, wells, found = np.random.default_rng(0), np.arange(FIELDS) // 10, []
    sources = random.normal(size=(FIELDS, 30)) + 2 * np.eye(3, 30)[wells % 3]
    values = np.tanh(sources @ random.normal(0, 0.3, (30, len(COLUMNS["topology"])))).astype(np.float32)
    trial = Trial(wells % 3, wells)
    ours = seconds(lambda: found.append(trial.predictions(trial.run("x", FeatureSet(lambda: values), CLASSIFIERS))))
    with warnings.catch_warnings(action="ignore"):
        plain = seconds(lambda: found.append(plain_loop(values, trial)))
    same = np.mean(found[0]["predicted"][:FIELDS].to_numpy() == trial.names[found[1]])
    yield Row(f"Classifier benchmark, {FIELDS:,} fields", ours, plain, f"{same:.1%} of predictions agree")
