"""The classifiers, each with the few settings that are tried inside the training folds. To add one, add an entry."""

from collections.abc import Callable, Iterable

import numpy as np
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from xgboost import XGBClassifier

from topoplate.baselines import MOST_FOR_EXACT_SVM
from topoplate.classification.candidates import Classifier, Problem

TREES, BINS = 60, 32
ROWS_AT_ONCE = 2000


class GramSVC(SVC):
    """An RBF SVM whose kernel is one matrix product, which is several times faster than libsvm's pair by pair."""

    def fit(self, values: NDArray, targets: NDArray) -> GramSVC:
        self.examples_ = values
        return super().fit(rbf_kernel(values, gamma=self.gamma), targets)

    def in_parts(self, method: Callable[[NDArray], NDArray], values: NDArray) -> NDArray:
        parts = np.split(values, range(ROWS_AT_ONCE, len(values), ROWS_AT_ONCE))
        return np.concatenate([method(rbf_kernel(part, self.examples_, self.gamma)) for part in parts])

    def predict(self, values: NDArray) -> NDArray:
        return self.in_parts(super().predict, values)

    def decision_function(self, values: NDArray) -> NDArray:
        return self.in_parts(super().decision_function, values)


def logistic(strength: float, problem: Problem) -> BaseEstimator:
    return LogisticRegression(alpha=1 / strength, max_iter=300, tol=1e-3)


def svm(strength: float, problem: Problem, narrowness: float = 1) -> BaseEstimator:
    gamma = narrowness / problem.features
    if problem.samples <= MOST_FOR_EXACT_SVM:
        return GramSVC(C=strength, kernel="precomputed", gamma=gamma)
    return make_pipeline(
        Nystroem(gamma=gamma, n_components=1000, random_state=problem.seed), LinearSVC(C=strength, dual=False)
    )


def lightgbm(rate: float, problem: Problem) -> BaseEstimator:
    return LGBMClassifier(
        n_estimators=TREES,
        learning_rate=rate,
        num_leaves=int(np.clip(problem.samples // 50, 6, 31)),
        min_child_samples=int(np.clip(problem.samples // 30, 1, 20)),
        min_data_in_bin=1,
        colsample_bytree=problem.column_share,
        max_bin=BINS,
        random_state=problem.seed,
        deterministic=True,
        force_col_wise=True,
        n_jobs=1,
        verbose=-1,
    )


def xgboost(rate: float, problem: Problem) -> BaseEstimator:
    return XGBClassifier(
        n_estimators=TREES,
        learning_rate=rate,
        max_depth=3 if problem.samples < 1000 else 5,
        min_child_weight=min(1, problem.samples / 100),
        colsample_bytree=problem.column_share,
        max_bin=BINS,
        random_state=problem.seed,
        n_jobs=1,
    )


CLASSIFIERS = {
    "logistic": Classifier(logistic, "C", (0.3, 0.03, 3)),
    "svm": Classifier(svm, "C", (10, 1)),
    "lightgbm": Classifier(lightgbm, "learning_rate", (0.15,)),
    "xgboost": Classifier(xgboost, "learning_rate", (0.2,)),
}


def named(names: Iterable[str]) -> dict[str, Classifier]:
    return {name: CLASSIFIERS[name] for name in names}
