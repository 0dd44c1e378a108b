"""Every object's plausibility under every label, and what follows from those."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.classification.study_models import StudyModel
from topoplate.settings import Config
from topoplate.spots.image_list import DETECTION, MEANING
from topoplate.spots.objects import FEATURES
from topoplate.spots.plausibility import FEWEST_OBJECTS, LabelModel, joined

MOST_FOLDS = 10
VERDICTS = ("unique", "common", "none", "noise", "unknown")


def saved_model(objects: pd.DataFrame, settings: Config, simulated: bool) -> StudyModel:
    known = objects[objects["label"] != ""]
    examples = {name: np.asarray(known[name], str) for name in ("label", "batch")}
    examples |= {name: known[name].to_numpy(float) for name in FEATURES}
    return StudyModel("spots", {key: settings.get(key) for key in DETECTION + MEANING}, examples, simulated=simulated)


def saved_examples(folders: list[str]) -> pd.DataFrame:
    """Each model's batches stay apart."""
    tables = (pd.DataFrame(StudyModel.read(folder, "spots").examples) for folder in folders)
    return pd.concat([own.assign(batch=f"{n}/" + own["batch"]) for n, own in enumerate(tables)], ignore_index=True)


def scored_by(known: pd.DataFrame, objects: pd.DataFrame, settings: Config) -> NDArray:
    if not (model := LabelModel.fit(known[settings["features"]].to_numpy(float))):
        return np.full(len(objects), np.nan)
    return model.plausibility(objects[settings["features"]].to_numpy(float), settings["two_sided"])


def held_out_folds(known: pd.DataFrame) -> pd.Series | None:
    """By group where there are several, or else by image. None for a single image."""
    for unit in ("group", "image"):
        if unit in known and known[unit].nunique() > 1:
            return known.groupby(unit).ngroup() % MOST_FOLDS
    return None


def batch_scores(known: pd.DataFrame, objects: pd.DataFrame, settings: Config) -> Iterator[NDArray]:
    """A model for each batch of one label. If its objects are among the scored ones, each is held out."""
    for _, own in known.groupby("batch"):
        scores = scored_by(own, objects, settings)
        for _, fold in own.groupby(folds) if (folds := held_out_folds(own)) is not None else ():
            unit = "group" if own["group"].nunique() > 1 else "image"
            held = objects[unit].isin(fold[unit]).to_numpy()  # with the group's objects of other labels
            scores[held] = scored_by(own.drop(fold.index), objects[held], settings)
        yield scores


def plausibilities(known: pd.DataFrame, objects: pd.DataFrame, settings: Config, labels: list[str]) -> pd.DataFrame:
    """A column for each label and nest of labels. With several batches, their conflict over the reference too."""
    table = pd.DataFrame(index=objects.index)
    for name, members in ({label: [label] for label in labels} | settings["nested"]).items():
        scores = list(batch_scores(known[known["label"].isin(members)], objects, settings))
        table[f"plausibility_{name}"], conflict = joined(np.reshape(scores, (len(scores), len(objects))))
        if name == settings["reference"]:
            # Dempster's rule sharpens doubt, so that more than the promised share of the reference would be specific.
            table["doubted"] = np.fmax.reduce([np.full(len(objects), np.nan), *scores]) < settings["least_plausibility"]
        if name == settings["reference"] and settings.get("joined", len(scores)) > 1:
            table["conflict"], table["conflict_weight"] = conflict, -np.log1p(-conflict.clip(max=1 - 1e-16))
    return table[sorted(table, key=lambda column: column.startswith("conflict"))]


def beliefs(plausible: pd.DataFrame) -> pd.DataFrame:
    """Belief in a label is what no other label can explain. Ignorance is negative for an object that fits none."""
    if plausible.shape[1] < 2:
        return pd.DataFrame(index=plausible.index)
    values = plausible.fillna(0).to_numpy()
    second, first = np.partition(values, -2, axis=1)[:, -2:].T
    rivals = np.where(values == first[:, None], second[:, None], first[:, None])
    table = pd.DataFrame(1 - rivals, plausible.index, plausible.columns).add_prefix("belief_")
    return table.assign(ignorance=first + second - 1).where(plausible.notna().all(axis=1))


def verdicts(plausible: pd.DataFrame, doubted: pd.Series, settings: Config) -> pd.DataFrame:
    """None of these looks at the label of the object's own image."""
    fits, noise = plausible >= settings["least_plausibility"], settings.get("noise")
    reference, real = plausible[settings["reference"]], [name for name in plausible if name != noise]
    is_noise = fits[noise] & (plausible[noise] >= plausible[real].max(axis=1)) if noise in fits else reference < 0
    count = fits[real].sum(axis=1)
    verdict = np.select(
        [is_noise, reference.isna(), count > 1, count == 1], ["noise", "unknown", "common", "unique"], "none"
    )
    unique_to = fits[real].idxmax(axis=1).where(verdict == "unique", "")
    for nest, members in sorted(settings["nested"].items(), key=lambda own: len(own[1])):
        within = (verdict == "common") & (fits[[name for name in members if name in fits]].sum(axis=1) == count)
        verdict[within], unique_to[within] = "unique", nest
    others = plausible[real].drop(columns=settings["reference"]).max(axis=1)
    columns = {"verdict": verdict, "unique_to": unique_to, "specific": doubted & ~is_noise}
    return pd.DataFrame(columns | {"contrast": np.log(others.astype(float) / reference)})


def labelled(known: pd.DataFrame, objects: pd.DataFrame, settings: Config, labels: list[str]) -> pd.DataFrame:
    scores = plausibilities(known, objects, settings, labels)
    plausible = scores[[f"plausibility_{label}" for label in labels]].set_axis(labels, axis=1)
    judged = verdicts(plausible, scores.pop("doubted"), settings)
    return objects.join([scores, beliefs(plausible), judged])


def model_notes(known: pd.DataFrame, objects: pd.DataFrame, labels: list[str]) -> Iterator[str]:
    for label in labels:
        own = known[known["label"] == label]
        if unscored := int(objects[f"plausibility_{label}"].isna().sum()):
            yield (
                f'"{label}" has {len(own)} objects, and a model needs {FEWEST_OBJECTS} besides those that it scores, '
                f"so {unscored} objects have no plausibility under it. Add images, or raise spots.recall."
            )
        elif "image" in own and (own.groupby("batch")["image"].nunique() == 1).any():
            yield f'"{label}" has objects in only one image of a batch, which is scored by a model fitted on it.'
