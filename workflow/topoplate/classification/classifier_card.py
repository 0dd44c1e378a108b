"""classifier.json: what a saved classifier is, read without fitting it."""

from dataclasses import dataclass
from pathlib import Path

from topoplate.classification.study_models import Recipe, opening

FORMAT_VERSION = 1
CARD, EXAMPLES = "classifier.json", "classifier.parquet"


@dataclass(frozen=True)
class ClassifierCard(Recipe):
    label: str
    length_unit: str
    grid_radius: float
    field_areas: list[float]  # the least and the largest among its examples
    network_sha256: str  # of the weights that found its examples' nuclei

    @classmethod
    def read(cls, folder: Path) -> "ClassifierCard":
        with opening(folder / CARD, FORMAT_VERSION) as facts:
            (folder / EXAMPLES).stat()
            return cls(**facts["settings"])
