"""A saved classifier is its examples, labels, settings and seed. It is fitted again each time that it is used."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.candidates import FeatureSet
from topoplate.classification.classifier_card import CARD, EXAMPLES, FORMAT_VERSION, ClassifierCard
from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.lessons import Lesson
from topoplate.classification.outcomes import Outcomes
from topoplate.classification.plates import PlateTrial
from topoplate.classification.probabilities import label_shares, recipe_for
from topoplate.files import compute_sha256, replacing
from topoplate.results import write_json
from topoplate.topology.feature_files import read_grid, read_values
from topoplate.topology.feature_sets import COLUMNS


def best_classifier(
    plates: PlateTrial, outcomes: Outcomes, files: Mapping[str, str], label: str, areas: list[float], weights: str
) -> tuple[ClassifierCard, pd.DataFrame]:
    trial = plates.trial
    best = trial.best(outcomes, outcomes)
    values = read_values(files[best.features])[plates.rows].reset_index(drop=True)
    grid_radius, unit = read_grid(files[best.features])
    card = ClassifierCard(
        label=label,
        **asdict(recipe_for(trial, best, FeatureSet(values.to_numpy), CLASSIFIERS[best.classifier])),
        length_unit=unit,
        grid_radius=grid_radius,
        field_areas=[min(areas), max(areas)],
        network_sha256=compute_sha256(weights),
    )
    return card, plates.places.assign(label=trial.names[trial.codes]).join(values)


def save_classifier(folder: Path, card: ClassifierCard, examples: pd.DataFrame, simulated: bool) -> None:
    """`examples` have a place, a label, and the card's features."""
    origin = {"data": "simulated" if simulated else "real"}
    with replacing(folder / EXAMPLES) as draft:
        examples.assign(**origin).to_parquet(draft, index=False)
    write_json({"format_version": FORMAT_VERSION} | origin | {"settings": asdict(card)}, folder / CARD)


def probabilities(card: ClassifierCard, examples: pd.DataFrame, values: NDArray) -> pd.DataFrame:
    """A column for each label."""
    lesson = Lesson(examples[COLUMNS[card.features]].to_numpy(), np.asarray(examples["label"], str), values)
    return label_shares(lesson, CLASSIFIERS[card.classifier], card)
