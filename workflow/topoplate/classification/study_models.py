"""A study's saved model: its examples, and how to learn from them. It is fitted again each time that it is used."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.files import replacing
from topoplate.results import read_json, write_json

FORMAT_VERSION = 1
CARD, EXAMPLES = "card.json", "examples.npz"


@contextmanager
def opening(card: Path, newest: int) -> Iterator[dict[str, Any]]:
    """A saved classifier's card. What goes wrong while it is in use means a damaged folder."""
    try:
        if (facts := read_json(card))["format_version"] > newest:
            raise UserError(f"The classifier in {card.parent} was made by a newer topoplate. Update topoplate.")
        yield facts
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise UserError(f"The classifier in {card.parent} is damaged ({error}). Copy the whole folder again.") from None


@dataclass(frozen=True)
class Recipe:
    features: str
    classifier: str
    value: float  # of the classifier's one setting
    sharpness: float  # scores times this are log probabilities, but for a constant
    seed: int


@dataclass(frozen=True)
class StudyModel:
    study: str
    settings: dict[str, Any]  # what new samples must be prepared with
    examples: dict[str, NDArray]
    recipe: Recipe | None = None  # of its classifier, if it has one
    simulated: bool = False

    def save(self, folder: Path) -> None:
        with replacing(folder / EXAMPLES) as draft:
            np.savez_compressed(draft, allow_pickle=False, **self.examples)
        card = {"format_version": FORMAT_VERSION, "study": self.study, "settings": self.settings}
        card |= {"data": "simulated" if self.simulated else "real", "recipe": self.recipe and asdict(self.recipe)}
        write_json(card, folder / CARD)

    @classmethod
    def read(cls, path: str | Path, study: str) -> "StudyModel":
        if not ((folder := Path(path)) / CARD).is_file():
            raise UserError(f"config: {study}.model: {folder} has no {CARD}. Name a run's models/{study} folder.")
        with opening(folder / CARD, FORMAT_VERSION) as card:
            if card["study"] != study:
                raise UserError(f"config: {study}.model: the model in {folder} is one of {card['study']}.")
            with np.load(folder / EXAMPLES) as examples:
                recipe = card["recipe"] and Recipe(**card["recipe"])
                return cls(study, card["settings"], dict(examples), recipe, card["data"] == "simulated")
