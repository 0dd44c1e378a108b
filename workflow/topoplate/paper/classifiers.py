"""How well, and at what cost, classifiers tell the labels apart."""

import pandas as pd

from topoplate.baselines import COUNTING, MAJORITY, SELECTED
from topoplate.classification.outcomes import read_outcomes, time_table
from topoplate.classification.plates import PlateTrial
from topoplate.classification.scores import score_table
from topoplate.exhibits import Shown
from topoplate.paper.material import Material
from topoplate.plates.channels import STAIN
from topoplate.results import read_result

PAIR = ["features", "classifier"]


def scored(material: Material) -> tuple[pd.DataFrame, str]:
    """The scores and times of the pairs asked for, and a sentence on the folds and the baselines."""
    outcomes = read_outcomes(material.files["outcomes"])
    plates = PlateTrial(material.files["features"], material.files["folds"], STAIN, material.seed)
    scores = score_table(plates.predictions(outcomes), material.seed).set_index(PAIR)
    counting, majority = scores.loc[COUNTING[0], SELECTED], scores.loc[MAJORITY, MAJORITY]
    sentence = (
        f"n = {majority.samples:,} fields in {majority.groups:,} groups, each predicted once in {majority.folds} folds "
        f"split by {material.group_by}. Without topology, the count and area of nuclei score {counting.accuracy:.3f}, "
        f"and the commonest label {majority.accuracy:.3f}."
    )
    pairs = [
        pair
        for pair in material.pairs
        if pair[0] in material.entry["features"] and pair[1] in material.entry["classifiers"]
    ]
    return scores.join(time_table(outcomes).set_index(PAIR)).loc[pairs].reset_index(), sentence


def accuracies(material: Material) -> Shown:
    rows, sentence = scored(material)
    widest = (rows["accuracy_high"] - rows["accuracy_low"]).max()
    caption = f"Accuracy on held-out fields; 95% intervals over groups are up to {widest:.2f} wide. {sentence}"
    if rows["features"].is_unique:
        return Shown(rows[[*PAIR, "accuracy", "accuracy_low", "accuracy_high"]], caption)
    grid = rows.pivot_table("accuracy", "features", "classifier", sort=False)
    return Shown(grid.reset_index().rename_axis(columns=None), caption)


def times(material: Material) -> Shown:
    rows, sentence = scored(material)
    making = read_result(material.files["times"])
    table = rows.merge(making, "left")[[*PAIR, "accuracy", "features_ms_per_sample", "predict_ms_per_sample", "fit_s"]]
    caption = (
        "Processor time. features_ms is that from a field's file to the classifier's input: the median of "
        f"{making['timed_fields'].iloc[0]} fields. predict_ms is the classifier's time for a field, and fit_s its "
        f"training on one fold, with any wait for a GPU. A new field costs the first two. {sentence}"
    )
    return Shown(table.rename(columns=lambda name: name.removesuffix("_per_sample")), caption)
