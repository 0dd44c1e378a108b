"""The labelled crops before the evaluator."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline, make_pipeline

from topoplate.classification.candidates import Classifier, FeatureSet
from topoplate.classification.classifiers import CLASSIFIERS, svm
from topoplate.classification.comparisons import compared_features
from topoplate.classification.label_scores import label_table
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.scores import score_table
from topoplate.classification.trial import Trial
from topoplate.errors import UserError
from topoplate.phases.sparse_coding import TopographicSparseCoding
from topoplate.settings import Config

OWN_DESCRIPTORS = ("chromatin_topology", "chromatin", "topology")
CODINGS: dict[str, dict[str, float]] = {
    "topographic": {},
    "l1": {"group": 1},
    "reweighted_l1": {"group": 1, "reweighting": 0.1},
    "supervised": {"group": 1, "supervision": 1},
}
EARLY_SHARE = 240 / 373  # of the frames, as in the paper
EARLY, LATE = 1, 2


# A kernel wider than the usual one suits many columns that say much the same.
PHASE_CLASSIFIERS = {
    "svm": Classifier(partial(svm, narrowness=0.3), "C", (10, 3)),
    "logistic": replace(CLASSIFIERS["logistic"], values=(0.3,)),
}


class OneScale(TransformerMixin, BaseEstimator):
    """Codes keep their proportions: standardised one by one, hardly used atoms would be as loud as any."""

    def fit(self, codes: NDArray, targets: NDArray | None = None) -> OneScale:
        self.spread_ = codes.std() or 1
        return self

    def transform(self, codes: NDArray) -> NDArray:
        return codes / self.spread_


def classifier_for(name: str, features: str) -> Classifier:
    return replace(PHASE_CLASSIFIERS[name], scales_itself="+" in features)


def feature_names(descriptor: str, settings: Config) -> list[str]:
    """The paper's descriptors are also tried with each coding."""
    return [descriptor, *(f"{descriptor}+{own}" for own in settings["codings"] if descriptor not in OWN_DESCRIPTORS)]


def coding_of(features: str, settings: Config, seed: int) -> Pipeline | None:
    if not (coding := features.partition("+")[2]):
        return None
    coder = TopographicSparseCoding(random_state=seed).set_params(**settings["dictionary"] | CODINGS[coding])
    return make_pipeline(coder, OneScale())


def trial_of(rows: pd.DataFrame, settings: Config, seed: int) -> Trial:
    folds = settings["folds"]
    if settings["split"] == "time":
        first, last = rows["frame"].min(), rows["frame"].max()
        if first == last:
            raise UserError('config: phases.split is "time", but all labels are of one frame.')
        folds = np.where(rows["frame"] < first + EARLY_SHARE * (last - first), EARLY, LATE)
    return Trial(rows["label"], rows["group"], folds, seed)


def cross_validate(trial: Trial, descriptor: str, values: NDArray, settings: Config, threads: int) -> Outcomes:
    outcomes: Outcomes = {}
    for name in feature_names(descriptor, settings):
        features = FeatureSet(lambda: values, coding_of(name, settings, trial.seed))
        outcomes |= trial.run(
            name, features, {own: classifier_for(own, name) for own in settings["classifiers"]}, threads
        )
    return outcomes


def result_tables(trial: Trial, outcomes: Outcomes, rows: pd.DataFrame, settings: Config) -> dict[str, pd.DataFrame]:
    """Split by time, only the late frames are tested."""
    predictions = trial.predictions(outcomes, source="phases", about=rows[["path"]])
    predictions = predictions[predictions["fold"] == LATE] if settings["split"] == "time" else predictions
    pairs = [(f"{name}+topographic", name) for name in settings["descriptors"]]
    tables = {"table": score_table(predictions, trial.seed), "predictions": predictions}
    return tables | {
        "labels": label_table(predictions),
        "comparisons": compared_features(predictions, pairs, trial.seed),
    }
