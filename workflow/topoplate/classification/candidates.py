"""What the evaluator needs to know of feature sets and classifiers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

MOST_DEVIATIONS = 6  # standardised values are clipped here, so that one odd field cannot sway a model


@dataclass(frozen=True)
class FeatureSet:
    """`load` gives a row for each sample, and after those any number of augmented copies of them all."""

    load: Callable[[], NDArray]  # called once, so that one set at a time is in memory
    transformer: TransformerMixin | None = None  # such as a grid or a dictionary; fitted inside each fold
    baseline: bool = False  # baselines are reported, but never chosen as the headline


@dataclass(frozen=True)
class Problem:
    samples: int
    features: int
    seed: int

    @property
    def column_share(self) -> float:
        """Each tree sees some of the columns: neighbouring points of a curve say nearly the same."""
        return min(1.0, 3 / np.sqrt(self.features))


@dataclass(frozen=True)
class Classifier:
    build: Callable[[float, Problem], BaseEstimator]
    setting: str = ""
    values: tuple[float, ...] = (0,)  # a tie goes to the earlier
    scales_itself: bool = False  # and so gets every column as it is


class Candidate(NamedTuple):
    features: str
    classifier: str
    setting: str
    value: float
    baseline: bool

    def __str__(self) -> str:
        return f"{self.features}, {self.classifier}" + (f", {self.setting}={self.value:g}" if self.setting else "")
