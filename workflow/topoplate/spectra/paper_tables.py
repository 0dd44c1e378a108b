"""The paper's tables. Most choose their method by the score that they then report, and say so."""

import numpy as np
import pandas as pd

from topoplate.exhibits import Shown
from topoplate.spectra.benchmark import lesson_of, predicted_by
from topoplate.spectra.clusters import cluster_accuracies
from topoplate.spectra.feature_sets import feature_set
from topoplate.spectra.grids import DIMENSIONS, rips_sets
from topoplate.spectra.listing import TEST, TRAINING
from topoplate.spectra.paper_material import Material

OPTIMISTIC = {"reading": "optimistic"}


def by_dimension(material: Material) -> dict[str, pd.DataFrame]:
    return {own: material.fold_accuracies(rips_sets(material.settings["grid"], (own,))) for own in DIMENSIONS}


def split_of(material: Material) -> str:
    if "folds" in material.entry:
        return f"The {material.entry['folds']} folds ignore the subjects, who fall on both sides. {material.design()}"
    return f"Each fold is one subject. {material.design()}"


def best_per_fold(material: Material) -> Shown:
    accuracies = by_dimension(material)
    best = pd.DataFrame({name: own.max(axis=1) for name, own in accuracies.items()})
    table = pd.concat([best, best.agg(["mean", "std"]).rename({"std": "sd"})]).rename(str).reset_index(names="fold")
    caption = f"Optimistic: each cell is the best accuracy of {accuracies['h0'].shape[1]} methods on that test fold."
    return Shown(table.assign(**OPTIMISTIC), f"{caption} {split_of(material)}")


def summary(accuracies: pd.DataFrame) -> dict[str, object]:
    best = accuracies.mean().idxmax()
    return {"method": best, "accuracy": accuracies[best].mean(), "sd": accuracies[best].std()} | OPTIMISTIC


def best_method(material: Material) -> Shown:
    table = pd.DataFrame({"homology": name} | summary(own) for name, own in by_dimension(material).items())
    return Shown(table, f"Optimistic: the method with the best mean accuracy over the test folds. {split_of(material)}")


def without_topology(material: Material) -> Shown:
    rows = []
    for name, classes in material.entry.get("groupings", {"all": material.entry.get("classes", {})}).items():
        accuracies = material.about(classes=classes).fold_accuracies(["spectrum"])
        rows.append({"classes": name, "best_per_fold": accuracies.max(axis=1).mean()} | summary(accuracies))
    caption = (
        "Optimistic: the classifiers on the spectra themselves, by the best of each test fold and the best overall."
    )
    return Shown(pd.DataFrame(rows), f"{caption} Each fold is one subject.")


def clusters(material: Material) -> Shown:
    spectra, columns = material.side(TRAINING), {}
    labels = spectra.rows["label"].to_numpy()

    def accuracies(name: str) -> dict[str, float]:
        features = feature_set(name, spectra)
        assert features.transformer
        return cluster_accuracies(features.transformer.fit_transform(features.load()), labels, material.seed)

    for own in DIMENSIONS:
        columns[own] = pd.DataFrame(map(accuracies, rips_sets(material.settings["grid"], (own,)))).max()
    caption = "Optimistic: the best vectorisation for each cell. Accuracy after matching clusters to labels one to one"
    commonest = spectra.rows["label"].value_counts(normalize=True).max()
    table = pd.DataFrame(columns).reset_index(names="method").assign(**OPTIMISTIC)
    return Shown(table, f"{caption}; one cluster of everything would score {commonest:.3f}. {material.design()}")


def fixed_split(material: Material) -> Shown:
    known = material.side(TRAINING, material.entry["augment"])
    unknown = material.side(TEST, material.entry["augment_test"])
    truth, rows = np.tile(unknown.rows["label"], len(unknown.intensities)), []
    for own in DIMENSIONS:
        trial, outcomes = material.tried(names := rips_sets(material.settings["grid"], (own,)), folds=5)
        scores = {}
        for name in names:
            lesson = lesson_of(name, known, unknown)
            for method in (method for method in outcomes if method.features == name):
                scores[method] = np.mean(predicted_by(lesson, method, material.classifiers, material.seed) == truth)
        chosen, luckiest = trial.best(outcomes, outcomes), max(scores, key=scores.__getitem__)
        honest = {"homology": own, "method": str(chosen), "accuracy": scores[chosen]}
        rows.append(honest | {"optimistic_method": str(luckiest), "optimistic_accuracy": scores[luckiest]})
    caption = (
        f"Accuracy on {len(truth)} test spectra ({len(unknown.rows)} before augmenting) of "
        f"{unknown.rows['subject'].nunique()} other subjects. The first method is chosen on the training subjects; the "
        f"optimistic one is the best on the test set. Trained on {len(known.intensities)} versions of each spectrum."
    )
    return Shown(pd.DataFrame(rows), f"{caption} {material.design()}")
