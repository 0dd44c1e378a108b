"""Which networks are trained, and on which fields."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topoplate.config import checked
from topoplate.errors import UserError
from topoplate.planning.saved_models import SavedModel
from topoplate.planning.splits import TEST, TRAIN, UNUSED, VALIDATION
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI
from topoplate.segmentation.encoders import IMAGENET, RANDOM, WITHOUT_ENCODER
from topoplate.segmentation.experiments import Task, Training
from topoplate.settings import Config


@dataclass(frozen=True)
class Experiment:
    task: Task
    training: Training
    flips: bool
    limits: dict[str, int | None]  # the most fields on each side
    per: str | None  # a column; the limits hold for each of its values
    train_on: dict[str, list[str]] | None
    max_groups: int | str
    requested: bool  # rather than implied by the channels
    earlier: SavedModel | None  # that it starts from, or that is applied as it is

    def settings(self, part: str) -> dict[str, Any]:
        return asdict(getattr(self, part))


def own_part(kind: type, entry: Config) -> Config:
    return {field.name: entry.get(field.name) for field in fields(kind)}


def refuse_contradictions(name: str, training: Training) -> None:
    if training.epochs and training.steps != "auto":
        raise UserError(f"config: experiments.{name} has both steps and epochs. Give one.")
    if training.weights == RANDOM:
        return
    if training.network in WITHOUT_ENCODER:
        raise UserError(f"config: experiments.{name} has weights, but {training.network} has no encoder to take them.")
    if training.weights != IMAGENET and not Path(training.weights).is_file():
        raise UserError(
            f'config: experiments.{name}.weights is "{training.weights}", but must be random, imagenet or a file.'
        )


def earlier_model(name: str, entry: Config, config: Config) -> SavedModel | None:
    applied = config["predict"].get("model")
    setting = "predict.model" if applied else f"experiments.{name}.start_from"
    if applied and entry.get("start_from"):
        raise UserError(f"config: predict.model trains nothing, and experiments.{name}.start_from trains. Give one.")
    if not (path := applied or entry.get("start_from")):
        return None
    model = SavedModel.named(path, setting, config["results"])
    if applied and model.settings()["input"] != BRIGHTFIELD:
        raise UserError(f"config: {setting} must be a network that reads brightfield, and {path} reads the stains.")
    return model


def experiments_in(config: Config) -> dict[str, Experiment]:
    """`brightfield` is there unless it is set to false. `organelles` needs no more than its name.

    With `predict.model` nothing is trained, and that model takes the place of `brightfield`.
    """
    defaults = checked({"experiments": {"any": {}}})["experiments"]["any"]
    entries = {BRIGHTFIELD: True} | config["experiments"]
    if "model" in config["predict"]:
        entries = {BRIGHTFIELD: entries[BRIGHTFIELD] or True}
    experiments = {}
    for name, given in entries.items():
        if given is False:
            continue
        usual = ("stains", "organelles") if name == "organelles" else (BRIGHTFIELD, NUCLEI)
        entry = {"input": usual[0], "target": usual[1], "truth": config["truth"]["rule"]}
        entry |= defaults if given is True else given
        if earlier := earlier_model(name, entry, config):
            entry |= earlier.settings() | {"start_from": str(earlier.folder), "weights": RANDOM}
        entry["detail"] &= entry["input"] == BRIGHTFIELD and entry["preprocessing"] == "flatten"
        entry.setdefault("optimiser", "muon" if entry["network"] == "small_unet" else "adamw")
        task, training = Task(**own_part(Task, entry)), Training(**own_part(Training, entry))
        refuse_contradictions(name, training)
        limits = {TRAIN: entry["max_fields"], VALIDATION: entry["max_validation_fields"]}
        limits[TEST] = entry.get("max_test_fields")
        choices = entry.get("per"), entry.get("train_on"), entry["max_groups"]
        experiments[name] = Experiment(
            task, training, entry["flips"], limits, *choices, name in config["experiments"], earlier
        )
    return experiments


def having(counts: pd.DataFrame, roles: Collection[str]) -> pd.Series:
    """Which fields have all the roles, given each field's number of images by role."""
    return pd.Series(
        np.all(
            [counts[role].to_numpy() > 0 if role in counts else np.zeros(len(counts), bool) for role in roles], axis=0
        ),
        counts.index,
    )


def fits(counts: pd.DataFrame, roles: tuple[str, ...], needed_for_training: tuple[str, ...]) -> pd.Series:
    """As `having`, but a network also needs as many focal planes as most of its possible training fields have."""
    if BRIGHTFIELD not in roles or not (trainable := having(counts, needed_for_training)).any():
        return having(counts, roles)
    return having(counts, roles) & (counts[BRIGHTFIELD] == counts.loc[trainable, BRIGHTFIELD].mode().max())


def uses(sides: pd.Series, kinds: pd.Series, limits: dict[str, int | None], lots: pd.Series) -> pd.Series:
    """Leave unused the fields of each side and kind that are past its limit, in the order of their lots."""
    places = lots.groupby([sides, kinds]).rank(method="first")
    return sides.mask(places > sides.map(limits).astype(float), UNUSED)


def why_untrainable(sides: pd.Series, group_by: str) -> str:
    if {TRAIN, TEST} <= (present := set(sides.unique())):
        return ""
    return (
        f"no {'training' if TRAIN not in present else 'test'} fields are left once they are split by {group_by}. "
        "Add groups, or change split.group_by, split.test or its train_on"
    )
