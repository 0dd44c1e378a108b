"""The saved model, and grading spectra with it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.outcomes import Outcomes
from topoplate.classification.probabilities import label_shares, recipe_for
from topoplate.classification.study_models import StudyModel
from topoplate.classification.trial import Trial
from topoplate.settings import Config
from topoplate.spectra.benchmark import lesson_of
from topoplate.spectra.classifiers import CLASSIFIERS
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import feature_set
from topoplate.spectra.scores import clinical_table, negative_class

PREPARATION = ("despike", "baseline", "polynomial_order", "normalise")
UNFAMILIAR = 4  # times the distance within which nearly every training spectrum has one of another subject
SAME = 1e-6  # a distance that only rounding makes
ROWS_AT_ONCE = 1000


def distances(spectra: NDArray, others: NDArray, same: tuple[NDArray, NDArray] | None = None) -> NDArray:
    """1 less the correlation with the most alike of the others. `same` names the subjects, if those do not count."""

    def unit(rows: NDArray) -> NDArray:
        centred = rows - rows.mean(axis=1, keepdims=True, dtype=float)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    known, nearest = unit(others), []
    for start in range(0, len(spectra), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        counted = same[0][part, None] != same[1] if same else True
        nearest.append((unit(spectra[part]) @ known.T).max(axis=1, where=counted, initial=-1))
    return 1 - np.concatenate(nearest)


def learn_model(trial: Trial, outcomes: Outcomes, known: Spectra, settings: Config, simulated: bool) -> StudyModel:
    best = trial.best(outcomes, outcomes)
    recipe = recipe_for(trial, best, feature_set(best.features, known), CLASSIFIERS[best.classifier])
    usual = np.quantile(distances(known.intensities[0], known.intensities[0], (trial.groups, trial.groups)), 0.99)
    saved = {key: settings.get(key) for key in (*PREPARATION, "classes")}
    saved["negative"] = negative_class(known.rows["label"], settings)
    examples = {"axis": known.axis, "intensities": known.intensities, "labels": trial.names[trial.codes]}
    return StudyModel("spectra", saved | {"farthest": UNFAMILIAR * float(usual)}, examples, recipe, simulated)


def grade(model: StudyModel, spectra: Spectra) -> pd.DataFrame:
    """`nearest` is every spectrum's likeliest class. One unlike all that the model learnt from is not `predicted`."""
    assert model.recipe
    examples = model.examples
    known = Spectra(examples["axis"], examples["intensities"], pd.DataFrame({"label": examples["labels"]}))
    lesson = lesson_of(model.recipe.features, known, spectra)
    shares = label_shares(lesson, CLASSIFIERS[model.recipe.classifier], model.recipe)
    distance = distances(spectra.intensities[0], known.intensities[0])
    familiar, nearest = distance <= model.settings["farthest"], shares.idxmax(axis=1)
    calls = spectra.rows[["path", "subject", "label"]].assign(predicted=nearest.where(familiar, ""), nearest=nearest)
    calls["not_called"] = np.where(familiar, "", "unlike any training spectrum")
    return calls.assign(learnt=distance < SAME).join(shares.add_prefix("p_"))


def scored_calls(model: StudyModel, calls: pd.DataFrame) -> pd.DataFrame:
    """Of the new spectra that have one of the model's classes. Without subjects, there are no intervals."""
    scored = calls[calls["label"].isin(model.examples["labels"]) & ~calls["learnt"]]
    row = {"source": "test", "features": "selected", "classifier": "selected"}
    predictions = scored.assign(**row, group=scored["subject"], fold=0, predicted=scored["nearest"])
    return (
        clinical_table(predictions, model.settings["negative"], 0) if len(scored) else pd.DataFrame(columns=list(row))
    )
