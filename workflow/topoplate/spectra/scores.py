"""What a clinician asks of the predictions."""

import re

import numpy as np
import pandas as pd

from topoplate.classification.label_scores import against_the_rest
from topoplate.classification.scores import for_each_row, score
from topoplate.errors import UserError, did_you_mean, listed
from topoplate.settings import Config

HEALTHY = re.compile(
    r"(normal|healthy|control|benign|negative|0$|non?[ _-]?(?=canc|tum|mal|neopl|dysp|dise))", re.IGNORECASE
)


def negative_class(labels: pd.Series, settings: Config) -> str:
    """The class without disease: as the config says, or as its name does. Blank if neither tells."""
    names = sorted(labels.unique())
    if (given := settings.get("negative")) and given not in names:
        raise UserError(
            f'config: spectra.negative is "{given}", but the classes are: {listed(names)}.{did_you_mean(given, names)}'
        )
    healthy = list(filter(HEALTHY.match, names))
    return given or (healthy[0] if len(healthy) == 1 else "")


def subject_accuracy(predictions: pd.DataFrame) -> float:
    """The spectra of one subject and label vote. A tie among n is right one time in n."""
    votes = predictions.groupby(["group", "label", "predicted"]).size()
    winners = votes[votes == votes.groupby(["group", "label"]).transform("max")].reset_index(name="votes")
    return float((winners["label"] == winners["predicted"]).groupby([winners["group"], winners["label"]]).mean().mean())


def clinical_table(predictions: pd.DataFrame, negative: str, seed: int) -> pd.DataFrame:
    def measures(own: pd.DataFrame) -> list[dict]:
        disease = against_the_rest(*(own[column].to_numpy() != negative for column in ("label", "predicted")))
        clinical = {key: disease[key] if negative else np.nan for key in ("sensitivity", "specificity")} | {
            "negative": negative
        }
        return [
            score(own, seed) | {"subject_accuracy": subject_accuracy(own) if own["group"].all() else np.nan} | clinical
        ]

    return for_each_row(predictions, measures)
