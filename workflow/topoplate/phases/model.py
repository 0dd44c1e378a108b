"""The saved model, and labelling a movie's nuclei with it."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from topoplate.classification.candidates import FeatureSet
from topoplate.classification.lessons import Lesson
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.probabilities import label_shares, recipe_for
from topoplate.classification.study_models import StudyModel
from topoplate.classification.trial import Trial
from topoplate.phases.benchmark import classifier_for, coding_of
from topoplate.phases.descriptors import describe
from topoplate.phases.examples import Examples
from topoplate.phases.labels import cycle_of
from topoplate.phases.smoothing import smoothed_phases
from topoplate.phases.tracked import read_movies
from topoplate.settings import Config


def learn_model(trial: Trial, outcomes: Outcomes, examples: Examples, settings: Config, simulated: bool) -> StudyModel:
    best = trial.best(outcomes, outcomes)
    values = describe(examples.crops, best.features.partition("+")[0])
    features = FeatureSet(lambda: values, coding_of(best.features, settings, trial.seed))
    recipe = recipe_for(trial, best, features, classifier_for(best.classifier, best.features))
    saved = {"dictionary": settings["dictionary"], "order": settings.get("order")}
    saved["diameter"] = float(examples.rows["diameter"].median())
    return StudyModel("phases", saved, {"crops": examples.crops, "labels": trial.names[trial.codes]}, recipe, simulated)


def model_cycle(model: StudyModel, order: list[str] | None) -> list[str]:
    return cycle_of(np.unique(model.examples["labels"]).tolist(), order or model.settings["order"])


def labelled_movies(model: StudyModel, stores: Iterable[str], order: list[str] | None) -> Iterator[pd.DataFrame]:
    """Each movie's nuclei, with the phase that each looks like alone, and the one that fits its track."""
    recipe = model.recipe
    assert recipe
    descriptor, cycle = recipe.features.partition("+")[0], model_cycle(model, order)
    known, coding = (
        describe(model.examples["crops"], descriptor),
        coding_of(recipe.features, model.settings, recipe.seed),
    )
    for record, nuclei in read_movies(stores):
        lesson = Lesson(known, model.examples["labels"], describe(record.arrays["crops"][:], descriptor), coding)
        shares = label_shares(lesson, classifier_for(recipe.classifier, recipe.features), recipe)
        phases = {"phase": smoothed_phases(shares, nuclei, cycle), "phase_alone": shares.idxmax(axis=1)}
        yield nuclei.assign(**phases).join(shares.add_prefix("p_"))
