"""Nested cross-validation. Whatever is fitted or chosen for a fold sees only the other folds."""

import time
import warnings
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from topoplate.baselines import MAJORITY, SELECTED
from topoplate.classification.candidates import Candidate, Classifier, FeatureSet
from topoplate.classification.folds import grouped_folds, inner_folds
from topoplate.classification.lessons import COMMONEST, Lesson
from topoplate.classification.outcomes import Outcome, Outcomes
from topoplate.classification.scores import balanced_accuracy
from topoplate.errors import UserError

Rows = NDArray[np.bool_]
Families = Mapping[str, Collection[str]]  # feature sets that are also chosen among, by the name of that row


class Fit(NamedTuple):
    predicted: NDArray  # training rows get -1
    seconds: tuple[float, float]


def choice_score(codes: NDArray, predicted: NDArray) -> float:
    return float(balanced_accuracy(np.append(np.bincount(codes, codes == predicted), np.bincount(codes))))


@contextmanager
def one_quiet_thread() -> Iterator[None]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "X does not have valid feature names")  # LightGBM makes names up
        yield


def table_rows(candidates: Collection[Candidate], families: Families) -> dict[tuple[str, str], list[Candidate]]:
    """The candidates that each row of the result table chooses among, by its features and classifier."""
    rows = {(SELECTED, SELECTED): [candidate for candidate in candidates if not candidate.baseline]}
    rows |= {(name, SELECTED): [c for c in candidates if c.features in members] for name, members in families.items()}
    for candidate in candidates:
        for classifier in (SELECTED, candidate.classifier):
            rows.setdefault((candidate.features, classifier), []).append(candidate)
    return {names: own for names, own in rows.items() if own}


class Trial:
    """Labels, groups and their folds. Jobs that make the same trial can share its feature sets out among them."""

    def __init__(
        self, labels: ArrayLike, groups: ArrayLike, folds: int | str | NDArray = 5, seed: int = 0, nested: bool = True
    ) -> None:
        """`folds` is their number, "leave-one-out", or each sample's fold. Unless `nested`, nothing can be selected."""
        self.names, self.codes = np.unique(np.asarray(labels, str), return_inverse=True)
        self.groups, self.seed = np.asarray(groups, str), seed
        if len(self.names) < 2:
            raise UserError(f'Classifying needs two labels or more, and there is only "{"".join(self.names)}".')
        given = folds if isinstance(folds, np.ndarray) else 1 + grouped_folds(self.codes, self.groups, folds, seed)
        self.fold_names, self.fold_of = np.unique(given, return_inverse=True)
        if len(self.fold_names) < 2:
            raise UserError("The labelled samples all lie in one fold, so none can be held out. Add groups.")
        self.splits = [
            (self.fold_of == fold, inner_folds(self.fold_of, fold, self.codes, self.groups, seed) if nested else [])
            for fold in range(self.fold_of.max() + 1)
        ]

    def predict_rest(
        self,
        values: NDArray,
        transformer: TransformerMixin | None,
        training: Rows,
        candidates: Mapping[Candidate, Classifier],
    ) -> dict[Candidate, Fit]:
        """Fit on the training rows, and predict the others."""
        lesson, fits = Lesson.within(values, self.codes, training, transformer), {}
        for candidate, classifier in candidates.items():
            predicted, start = np.full(len(training), -1, np.int16), time.thread_time()
            model, unknown = lesson.fit(classifier, candidate.value, self.seed)
            fitted = time.thread_time()
            predicted[~training] = lesson.labels[model.predict(unknown)]
            fits[candidate] = Fit(predicted, (fitted - start, (time.thread_time() - fitted) / len(unknown)))
        return fits

    def out_of_fold(self, values: NDArray, classifier: Classifier) -> NDArray:
        """Every sample's predicted code, with the classifier's first setting and nothing to choose."""
        only = Candidate("", "", classifier.setting, classifier.values[0], baseline=False)
        with one_quiet_thread():
            fits = [self.predict_rest(values, None, ~outer, {only: classifier})[only] for outer, _ in self.splits]
        return np.max([fit.predicted for fit in fits], axis=0)

    def outcome(self, without: Mapping[bytes, Fit]) -> Outcome:
        """From one candidate's fits, by the rows that each was made without."""
        predicted, scores = np.empty_like(self.codes), []
        for outer, inners in self.splits:
            predicted[outer] = without[outer.tobytes()].predicted[outer]
            inner_predicted = np.full_like(self.codes, -1)
            for inner in inners:
                inner_predicted[inner] = without[(outer | inner).tobytes()].predicted[inner]
            scores.append(choice_score(self.codes[~outer], inner_predicted[~outer]))
        seconds = np.median([without[outer.tobytes()].seconds for outer, _ in self.splits], axis=0)
        return Outcome(predicted, np.array(scores), seconds)

    def run(self, name: str, features: FeatureSet, classifiers: Mapping[str, Classifier], threads: int = 1) -> Outcomes:
        """Threads go to whole fits, so results do not depend on their number."""
        values = features.load()
        if values.dtype != object and not np.isfinite(values).all():
            raise UserError(f'The features "{name}" hold values that are not finite numbers.')
        candidates = {
            Candidate(name, kind, classifier.setting, value, features.baseline): classifier
            for kind, classifier in classifiers.items()
            for value in classifier.values
        }
        held_out = {r.tobytes(): r for outer, inners in self.splits for r in (outer, *(outer | i for i in inners))}
        with one_quiet_thread(), ThreadPoolExecutor(threads) as pool:
            fits = list(
                pool.map(
                    lambda rows: self.predict_rest(values, features.transformer, ~rows, candidates), held_out.values()
                )
            )
        return {c: self.outcome({rows: fit[c] for rows, fit in zip(held_out, fits, strict=True)}) for c in candidates}

    def best(self, outcomes: Outcomes, among: Collection[Candidate]) -> Candidate:
        """Chosen over all folds, as a `selected` row chooses within each. That row estimates how well it will do."""
        return max(among, key=lambda candidate: choice_score(self.codes, outcomes[candidate].predicted))

    def predictions(
        self, outcomes: Outcomes, families: Families | None = None, source: str = "", about: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Every out-of-fold prediction: of each feature set and classifier, the selected ones, and the majority.

        `about` has more columns for each sample.
        """
        nothing = FeatureSet(lambda: np.zeros((len(self.codes), 1)), baseline=True)
        majority = self.run(MAJORITY, nothing, {MAJORITY: COMMONEST})
        rows = table_rows(outcomes, families or {})
        rows[MAJORITY, MAJORITY], outcomes = list(majority), outcomes | majority

        def row(features: str, classifier: str, candidates: list[Candidate]) -> pd.DataFrame:
            best = np.argmax([outcomes[candidate].inner_scores for candidate in candidates], axis=0)[self.fold_of]
            predicted = np.stack([outcomes[candidate].predicted for candidate in candidates])[
                best, np.arange(len(best))
            ]
            table = ({"source": source} if source else {}) | {
                "features": features,
                "classifier": classifier,
                "group": self.groups,
            }
            table |= {
                "fold": self.fold_names[self.fold_of],
                "label": self.names[self.codes],
                "predicted": self.names[predicted],
            }
            return pd.DataFrame(table | {"chosen": np.array([str(candidate) for candidate in candidates])[best]})

        predictions = pd.concat(row(*names, candidates) for names, candidates in rows.items()).rename_axis("sample")
        return predictions if about is None else predictions.join(about.reset_index(drop=True))
