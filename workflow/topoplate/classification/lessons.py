"""The one place where anything is fitted: on some rows, to predict others."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.dummy import DummyClassifier

from topoplate.classification.candidates import MOST_DEVIATIONS, Classifier, Problem

COMMONEST = Classifier(lambda *_: DummyClassifier())


class Lesson:
    """Known rows with their labels, and unknown ones. Both are transformed and scaled by the known rows alone."""

    def __init__(
        self, known: NDArray, labels: NDArray, unknown: NDArray, transformer: TransformerMixin | None = None
    ) -> None:
        """`known` may hold several versions of all its samples, one after another."""
        self.labels, self.targets = np.unique(np.tile(labels, len(known) // len(labels)), return_inverse=True)
        if transformer is not None:
            transformer = clone(transformer)
            known, unknown = transformer.fit_transform(known, self.targets), transformer.transform(unknown)
        self.plain, self.varying = (known, unknown), np.ptp(known, axis=0) > 0
        self.learnable = self.varying.any() and len(self.labels) > 1

    @classmethod
    def within(
        cls, values: NDArray, labels: NDArray, training: NDArray[np.bool_], transformer: TransformerMixin | None = None
    ) -> Lesson:
        """Augmented copies are learnt from with their originals, and are never predicted."""
        known = values[np.tile(training, len(values) // len(labels))]
        return cls(known, labels[training], values[: len(labels)][~training], transformer)

    @cached_property
    def scaled(self) -> tuple[NDArray, NDArray]:
        """Without the columns that are constant in the known rows."""
        kind = np.result_type(self.plain[0], np.float32)
        known, unknown = (rows.compress(self.varying, axis=1).astype(kind, copy=False) for rows in self.plain)
        mean, spread = known.mean(axis=0, dtype=float), known.std(axis=0, dtype=float).clip(1e-30)
        for rows in (known, unknown):
            rows -= mean
            rows /= spread
            rows.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=rows)
        return known, unknown

    def fit(self, classifier: Classifier, value: float, seed: int, samples: int = 0) -> tuple[BaseEstimator, NDArray]:
        """The fitted model, and the unknown rows as it takes them. It is built for `samples`, if those are given."""
        known, unknown = self.scaled if self.learnable and not classifier.scales_itself else self.plain
        problem = Problem(samples or len(known), known.shape[1], seed)
        return (classifier if self.learnable else COMMONEST).build(value, problem).fit(known, self.targets), unknown
