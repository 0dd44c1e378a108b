"""Probabilities from any classifier, as sure as it proved to be on groups that it had not seen."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.svm import SVC

from topoplate.classification.candidates import Candidate, Classifier, FeatureSet
from topoplate.classification.lessons import Lesson
from topoplate.classification.study_models import Recipe
from topoplate.classification.trial import Trial, one_quiet_thread


def least_margins(duels: NDArray, labels: int) -> NDArray:
    """Each label's worst margin against another. An SVM's own scores are votes, which say little of doubt."""
    margins, (first, second) = np.full((len(duels), labels, labels), np.inf), np.triu_indices(labels, 1)
    margins[:, first, second], margins[:, second, first] = duels, -duels
    return margins.min(axis=2)


def decision_scores(lesson: Lesson, classifier: Classifier, value: float, seed: int, samples: int = 0) -> NDArray:
    """A score for each unknown row and each label that the known ones have."""
    with one_quiet_thread():
        model, unknown = lesson.fit(classifier, value, seed, samples)
        if hasattr(model, "predict_proba"):
            return np.log(model.predict_proba(unknown).clip(1e-6))
        if isinstance(model, SVC) and len(lesson.labels) > 2:
            return least_margins(
                model.set_params(decision_function_shape="ovo").decision_function(unknown), len(model.classes_)
            )
        scores = model.decision_function(unknown)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def fit_sharpness(held_out: list[tuple[NDArray, NDArray]], groups: int) -> float:
    """Temperature scaling, from each fold's scores and the columns of their true labels.

    As in Platt's scaling, no label is taken for certain: a few groups without a mistake do not prove that none is made.
    """
    doubt = 2 / (groups + 2)

    def loss(log_sharpness: float) -> float:
        total = 0.0
        for scores, truth in held_out:
            logs = log_softmax(np.exp(log_sharpness) * scores, axis=1)
            total -= (1 - doubt) * logs[np.arange(len(truth)), truth].sum() + doubt * logs.mean(axis=1).sum()
        return total

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 4)).x))


def recipe_for(trial: Trial, candidate: Candidate, features: FeatureSet, classifier: Classifier) -> Recipe:
    values, held_out = features.load(), []
    for outer, _ in trial.splits:
        lesson = Lesson.within(values, trial.codes, ~outer, features.transformer)
        # Built as for all samples, so that every fold has the final kind of model and its scale of scores.
        scores, truth = (
            decision_scores(lesson, classifier, candidate.value, trial.seed, len(values)),
            trial.codes[outer],
        )
        if (learnt := np.isin(truth, lesson.labels)).any():
            held_out.append((scores[learnt], np.searchsorted(lesson.labels, truth[learnt])))
    sharpness = fit_sharpness(held_out, len(set(trial.groups)))
    return Recipe(candidate.features, candidate.classifier, candidate.value, sharpness, trial.seed)


def label_shares(lesson: Lesson, classifier: Classifier, recipe: Recipe) -> pd.DataFrame:
    """The probabilities of the unknown rows, with a column for each label."""
    scores = decision_scores(lesson, classifier, recipe.value, recipe.seed)
    return pd.DataFrame(softmax(recipe.sharpness * scores.astype(float), axis=1), columns=lesson.labels)
