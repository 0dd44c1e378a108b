"""Spot positions as point clouds, classified and tested like those of nuclei."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import false_discovery_control
from sklearn.base import BaseEstimator, TransformerMixin

from topoplate.classification.candidates import FeatureSet
from topoplate.classification.evaluator import evaluate
from topoplate.classification.scores import score_table
from topoplate.effects.permutation import Plate, least_p, p_value
from topoplate.settings import Config
from topoplate.spots.image_list import of_conditions
from topoplate.spots.labelling import labelled, saved_examples
from topoplate.topology.diagrams import alpha_diagrams
from topoplate.topology.statistics import NAMES, barcode_statistics

COLUMNS = [f"h{dimension}_{name}" for dimension in (0, 1) for name in NAMES]
MOST_CLASSIFIED, DRAWS = 1000, 10_000  # images; and arrangements in a test


class Cloud(NamedTuple):
    points: NDArray
    features: NDArray
    label: str
    batch: str


def cloud_vector(points: NDArray) -> NDArray:
    return np.concatenate([barcode_statistics(bars) for bars in alpha_diagrams(points)])


def objects_of(clouds: Sequence[Cloud], features: list[str]) -> pd.DataFrame:
    about = pd.DataFrame([(own.label, own.batch) for own in clouds], columns=["label", "batch"], dtype="category")
    about = about.loc[about.index.repeat([len(own.points) for own in clouds])].reset_index(drop=True)
    return about.join(pd.DataFrame(np.vstack([own.features for own in clouds]), columns=features))


class SpecificSpots(TransformerMixin, BaseEstimator):
    """The spots that are specific by the training side's images, as their number or their topology.

    `given` are the objects of saved models, which stand in for those images; or else those of the noise label.
    """

    def __init__(self, settings: Config, given: pd.DataFrame, topology: bool) -> None:
        self.settings, self.given, self.topology = settings, given, topology

    def fit(self, clouds: NDArray, targets: NDArray | None = None) -> SpecificSpots:
        own = [] if "models" in self.settings else [objects_of(list(clouds), self.settings["features"])]
        self.known_ = pd.concat([*own, self.given], ignore_index=True)
        return self

    def transform(self, clouds: NDArray) -> NDArray:
        # Other labels bear on it only as rivals of the noise.
        labels = {self.settings["reference"], *(self.known_["label"].unique() if self.settings.get("noise") else ())}
        objects = objects_of(list(clouds), self.settings["features"])
        specific = labelled(self.known_, objects, self.settings | {"nested": {}}, sorted(labels))["specific"]
        parts = np.split(specific.to_numpy(bool), np.cumsum([len(own.points) for own in clouds])[:-1])
        chosen = [own.points[part] for own, part in zip(clouds, parts, strict=True)]
        return np.array([cloud_vector(points) if self.topology else [np.log1p(len(points))] for points in chosen])


def by_image(objects: pd.DataFrame, images: pd.DataFrame, columns: list[str]) -> list[NDArray]:
    values, rows = objects[columns].to_numpy(float), objects.groupby("image").indices
    return [values[rows.get(name, [])] for name in images["image"]]


def topology_of(objects: pd.DataFrame, images: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(map(cloud_vector, by_image(objects, images, ["x", "y"])), images.index, COLUMNS)


def compared_images(images: pd.DataFrame, settings: Config) -> pd.DataFrame:
    """Those of labels with two groups or more, without which nothing can be held out."""
    real = of_conditions(images, settings)
    real = real[real.groupby("label")["group"].transform("nunique") > 1]
    return real if real["label"].nunique() > 1 else real[:0]


def classify_images(objects: pd.DataFrame, images: pd.DataFrame, settings: Config, seed: int) -> pd.DataFrame:
    """Which spots are specific is learnt inside each fold, since that looks at labels."""
    images = images.sample(min(len(images), MOST_CLASSIFIED), random_state=seed).sort_index()
    points, features = by_image(objects, images, ["x", "y"]), by_image(objects, images, settings["features"])
    clouds = np.fromiter(map(Cloud, points, features, images["label"], images["batch"], strict=True), object)
    noise = objects.loc[objects["label"] == settings.get("noise"), ["label", "batch", *settings["features"]]]
    rule = settings, saved_examples(settings["models"]) if "models" in settings else noise
    sets = {
        "topology": FeatureSet(lambda: np.array(list(map(cloud_vector, points)))),
        "specific_topology": FeatureSet(lambda: clouds, SpecificSpots(*rule, topology=True)),
        "count": FeatureSet(lambda: np.log1p([[len(own)] for own in points]), baseline=True),
        "specific_count": FeatureSet(lambda: clouds, SpecificSpots(*rule, topology=False), baseline=True),
    }
    labels, groups = images["label"], images["group"]
    return evaluate(sets, labels, groups, ["logistic", "svm"], seed=seed, source="spots", about=images[["path"]])


def arrangement_tests(
    vectors: dict[str, pd.DataFrame], images: pd.DataFrame, reference: str, seed: int
) -> pd.DataFrame:
    """Each label against the reference. Whole groups are exchanged, within their plate and batch."""
    images, rows = images[images.groupby("group")["label"].transform("nunique") == 1], []
    places = images.groupby("group")[["plate", "batch", "label"]].first()
    for spots, values in vectors.items():
        means = values.loc[images.index].groupby(images["group"]).mean()
        for label in sorted(set(places["label"]) - {reference}):
            blocks = [
                Plate(*(means.loc[own.index[own["label"] == name]].to_numpy() for name in (label, reference)))
                for _, own in places.groupby(["plate", "batch"])
                if {label, reference} <= set(own["label"])
            ]
            if blocks:
                p, groups = (
                    p_value(blocks, DRAWS, np.random.default_rng(seed)),
                    np.sum([list(map(len, own)) for own in blocks], 0),
                )
                rows.append((label, spots, *groups, least_p(blocks, DRAWS), p))
    table = pd.DataFrame(rows, columns=["label", "spots", "groups", "reference_groups", "least_p", "p"])
    return table.assign(q=false_discovery_control(table["p"]) if rows else np.nan)


def arrangement_tables(
    objects: pd.DataFrame, images: pd.DataFrame, settings: Config, seed: int
) -> dict[str, pd.DataFrame]:
    compared = compared_images(images, settings)
    vectors = {"all": topology_of(objects, images), "specific": topology_of(objects[objects["specific"] > 0], images)}
    predictions = scores = pd.DataFrame(columns=["source", "features", "classifier"])
    if len(compared) and len(objects):
        scores = score_table(predictions := classify_images(objects, compared, settings, seed), seed)
    return {
        "topology": images[["path", "label"]].join([own.add_prefix(f"{name}_") for name, own in vectors.items()]),
        "scores": scores,
        "predictions": predictions,
        "tests": arrangement_tests(vectors, compared, settings["reference"], seed),
    }
