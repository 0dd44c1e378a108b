"""What the paper's tables and figures are made from. Those that share a trial share its fits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from topoplate.classification.candidates import Classifier
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.trial import Trial
from topoplate.errors import UserError
from topoplate.settings import Config
from topoplate.spectra.benchmark import trial_of
from topoplate.spectra.classifiers import paper_classifiers
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import feature_set
from topoplate.spectra.listing import TEST, TRAINING, check_classes
from topoplate.tables.matching import rows_matching


@dataclass(frozen=True)
class Material:
    spectra: Spectra
    settings: Config  # of the study
    seed: int
    threads: int
    name: str = ""
    entry: Config = field(default_factory=dict)
    fitted: dict[str, Outcomes] = field(default_factory=dict)

    def about(self, **entry: object) -> Material:
        return replace(self, entry=self.entry | entry)

    @property
    def classifiers(self) -> Mapping[str, Classifier]:
        return paper_classifiers(self.settings["grid"])

    def side(self, side: str, augmented: bool = False) -> Spectra:
        """With the entry's classes, and its own test subjects if it names any."""
        spectra, setting = self.spectra, f"paper.spectra.{self.name}"
        check_classes(spectra.rows["label"], self.entry.get("classes", {}), f"{setting}.classes")
        if subjects := self.entry.get("test_subjects"):
            spectra = spectra.only(spectra.rows["side"] == TRAINING, augmented=True)
            tested = rows_matching(spectra.rows, {"subject": subjects}, f"{setting}.test_subjects")
            spectra = replace(spectra, rows=spectra.rows.assign(side=np.where(tested, TEST, TRAINING)))
        chosen = spectra.classed(self.entry.get("classes")).labelled(side, augmented)
        if chosen.rows.empty:
            raise UserError(f"config: {setting} needs labelled {side} spectra, and there are none. See spectra.test.")
        return chosen

    def tried(self, names: list[str], folds: int | str = "") -> tuple[Trial, Outcomes]:
        """As in the paper, nothing is chosen inside the folds, and an entry's `folds` ignore the subjects."""
        spectra = self.side(TRAINING)
        if "folds" in self.entry:
            trial = Trial(spectra.rows["label"], np.arange(len(spectra.rows)), self.entry["folds"], self.seed, False)
        else:
            trial = trial_of(spectra, folds or "leave-one-out", self.seed, nested=False)
        outcomes: Outcomes = {}
        for name in names:
            if (
                key := repr((name, folds, *map(self.entry.get, ("classes", "folds", "test_subjects"))))
            ) not in self.fitted:
                self.fitted[key] = trial.run(name, feature_set(name, spectra), self.classifiers, self.threads)
            outcomes |= self.fitted[key]
        return trial, outcomes

    def fold_accuracies(self, names: list[str]) -> pd.DataFrame:
        """A row for each fold, and a column for each method."""
        trial, outcomes = self.tried(names)
        right = pd.DataFrame({str(method): own.predicted == trial.codes for method, own in outcomes.items()})
        return right.groupby(trial.fold_of + 1 if "folds" in self.entry else trial.groups).mean()

    def design(self) -> str:
        rows = self.side(TRAINING).rows
        return f"n = {len(rows)} spectra of {rows['subject'].nunique()} subjects, in {rows['label'].nunique()} classes."
