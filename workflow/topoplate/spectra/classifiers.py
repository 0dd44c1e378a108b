"""The classifiers for spectra. Few bands tell the classes apart, and most of these look for those."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm._base import _fit_liblinear
from sklearn.utils import check_array

from topoplate.classification.candidates import Classifier, Problem
from topoplate.classification.classifiers import svm
from topoplate.settings import Config
from topoplate.spectra.grids import PAPER_CLASSIFIERS


class ByRelevance(TransformerMixin, BaseEstimator):
    """Stretches each standardised column by how far apart the classes' means lie in it."""

    def fit(self, values: NDArray, targets: NDArray) -> ByRelevance:
        spread = np.std([values[targets == target].mean(axis=0) for target in np.unique(targets)], axis=0) + 1e-9
        self.weights_ = spread / np.sqrt(np.mean(spread**2))
        return self

    def transform(self, values: NDArray) -> NDArray:
        return values * self.weights_


class L1LogisticRegression(ClassifierMixin, BaseEstimator):
    """Binary logistic regression with an L1 penalty and balanced class weights, fitted by liblinear.

    scikit-learn 1.10 deprecates that solver in `LogisticRegression`. Its other solvers do not penalise the intercept
    and stop elsewhere, which would change the predictions of saved models. So this calls the routine of `LinearSVC`.
    """

    def __init__(self, inverse_penalty: float, seed: int) -> None:
        self.inverse_penalty = inverse_penalty
        self.seed = seed

    def fit(self, values: NDArray, targets: NDArray) -> L1LogisticRegression:
        self.classes_ = np.unique(targets)
        self.coef_, self.intercept_, _ = _fit_liblinear(
            check_array(values, dtype=[np.float64, np.float32], order="C"),
            targets,
            C=self.inverse_penalty,
            fit_intercept=True,
            intercept_scaling=1,
            class_weight="balanced",
            penalty="l1",
            dual=False,
            verbose=0,
            max_iter=100,
            tol=1e-3,
            random_state=self.seed,
        )
        return self

    def decision_function(self, values: NDArray) -> NDArray:
        return values @ self.coef_[0] + self.intercept_

    def predict_proba(self, values: NDArray) -> NDArray:
        positive = expit(self.decision_function(values))
        return np.column_stack([1 - positive, positive])

    def predict(self, values: NDArray) -> NDArray:
        return self.classes_[(self.decision_function(values) > 0).astype(int)]


def lasso(strength: float, problem: Problem) -> BaseEstimator:
    """The strength is for the whole training set, so that one value suits studies of any size."""
    return OneVsRestClassifier(L1LogisticRegression(strength / problem.samples, problem.seed))


class Committee(ClassifierMixin, BaseEstimator):
    """The sum of its members' scores, each in units of its own spread. Few subjects cannot tell which one is best."""

    def __init__(self, members: list[BaseEstimator]) -> None:
        self.members = members

    def fit(self, values: NDArray, targets: NDArray) -> Committee:
        fitted = [clone(member).fit(values, targets) for member in self.members]
        self.weighted_ = [(own, 1 / max(own.decision_function(values).std(), 0.1)) for own in fitted]
        return self

    def decision_function(self, values: NDArray) -> NDArray:
        return np.sum([weight * member.decision_function(values) for member, weight in self.weighted_], axis=0)

    def predict(self, values: NDArray) -> NDArray:
        scores = self.decision_function(values)
        return scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0).astype(int)


def committee(_: float, problem: Problem) -> BaseEstimator:
    members = (CLASSIFIERS[name] for name in ("weighted_svc", "lasso", "ridge"))
    return Committee([member.build(member.values[0], problem) for member in members])


CLASSIFIERS = {
    "committee": Classifier(committee),
    "weighted_svc": Classifier(lambda value, problem: make_pipeline(ByRelevance(), svm(value, problem)), "C", (1,)),
    "lasso": Classifier(lasso, "strength", (40,)),
    "svc": Classifier(svm, "C", (2,)),
    "ridge": Classifier(lambda alpha, _: RidgeClassifier(alpha), "alpha", (2000,)),
    "forest": Classifier(
        lambda trees, problem: RandomForestClassifier(int(trees), random_state=problem.seed), "trees", (100,)
    ),
}


def paper_classifiers(grid: str) -> dict[str, Classifier]:
    return {name: replace(CLASSIFIERS[name], values=values) for name, values in PAPER_CLASSIFIERS[grid].items()}


def tried_classifiers(settings: Config) -> dict[str, Classifier]:
    tried = {name: CLASSIFIERS[name] for name in settings["classifiers"]}
    for name, own in paper_classifiers("paper").items() if settings["grid"] == "paper" else ():
        tried[name] = replace(own, values=tuple(dict.fromkeys(tried.get(name, own).values + own.values)))
    return tried
