"""The spectra before the evaluator: in folds by subject, and on the test set."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.candidates import Candidate, Classifier
from topoplate.classification.comparisons import compared_features
from topoplate.classification.label_scores import label_table
from topoplate.classification.lessons import Lesson
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.trial import Trial, one_quiet_thread, table_rows
from topoplate.errors import UserError, listed
from topoplate.settings import Config
from topoplate.spectra.classifiers import tried_classifiers
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import feature_set
from topoplate.spectra.grids import families
from topoplate.spectra.listing import TEST, TRAINING
from topoplate.spectra.scores import clinical_table, negative_class

MOST_LEFT_OUT_ONE_BY_ONE = 60  # subjects


def trial_of(spectra: Spectra, folds: int | str, seed: int, nested: bool = True) -> Trial:
    rows = spectra.rows
    if rows["label"].nunique() > max(10, rows["subject"].nunique() - 1):
        raise UserError(
            f"The spectra have {rows['label'].nunique()} labels: {listed(rows['label'].unique(), 5)}. "
            "That is too many to learn. Check spectra.label, or join them with spectra.classes."
        )
    if folds == "auto":
        folds = "leave-one-out" if rows["subject"].nunique() <= MOST_LEFT_OUT_ONE_BY_ONE else 10
    return Trial(rows["label"], rows["subject"], folds, seed, nested)


def training_spectra(spectra: Spectra, settings: Config) -> Spectra:
    return spectra.classed(settings.get("classes")).labelled(TRAINING, settings["augment"])


def lesson_of(features: str, known: Spectra, unknown: Spectra) -> Lesson:
    taught, labels = feature_set(features, known), np.asarray(known.rows["label"], str)
    return Lesson(taught.load(), labels, feature_set(features, unknown).load(), taught.transformer)


def predicted_by(lesson: Lesson, candidate: Candidate, classifiers: Mapping[str, Classifier], seed: int) -> NDArray:
    with one_quiet_thread():
        model, unknown = lesson.fit(classifiers[candidate.classifier], candidate.value, seed)
        return lesson.labels[model.predict(unknown)]


def families_in(outcomes: Outcomes) -> dict[str, list[str]]:
    return families([candidate.features for candidate in outcomes])


def as_predictions(spectra: Spectra, **columns: object) -> pd.DataFrame:
    rows = spectra.rows
    return pd.DataFrame(columns | {"group": rows["subject"], "fold": 0, "label": rows["label"], "path": rows["path"]})


def held_out_predictions(
    trial: Trial, outcomes: Outcomes, known: Spectra, unknown: Spectra, classifiers: Mapping[str, Classifier]
) -> pd.DataFrame:
    """Each row of the table is chosen by its out-of-fold score, then fitted on all training spectra."""
    lesson = cache(lambda features: lesson_of(features, known, unknown))
    predict = cache(lambda best: predicted_by(lesson(best.features), best, classifiers, trial.seed))
    tables = []
    for (features, classifier), among in table_rows(outcomes, families_in(outcomes)).items():
        best = trial.best(outcomes, among)
        row = {"source": "test", "features": features, "classifier": classifier}
        tables.append(as_predictions(unknown, **row).assign(predicted=predict(best), chosen=str(best)))
    return pd.concat(tables)


def result_tables(trial: Trial, outcomes: Outcomes, spectra: Spectra, settings: Config) -> dict[str, pd.DataFrame]:
    known, unknown = training_spectra(spectra, settings), spectra.classed(settings.get("classes")).labelled(TEST)
    unknown = unknown.only(unknown.rows["label"].isin(trial.names))  # any other is graded, but cannot be scored
    predictions = folded = trial.predictions(outcomes, families_in(outcomes), "spectra", known.rows[["path"]])
    if len(unknown.rows):
        predictions = pd.concat(
            [folded, held_out_predictions(trial, outcomes, known, unknown, tried_classifiers(settings))]
        )
    scores = clinical_table(predictions, negative_class(known.rows["label"], settings), trial.seed)
    return {
        "table": scores[scores["source"] != TEST],
        "predictions": folded,
        "test": scores[scores["source"] == TEST],
        "test_predictions": predictions[predictions["source"] == TEST],
        "labels": label_table(predictions),
        "comparisons": compared_features(folded, [("topology", "no_topology")], trial.seed),
    }
