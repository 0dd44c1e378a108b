"""Networks that an earlier run has trained: to apply as they are, or to train further."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from topoplate.classification.classifier_card import CARD, ClassifierCard
from topoplate.errors import UserError, listed
from topoplate.files import compute_sha256
from topoplate.locations import ARCHIVE_DIRECTORY
from topoplate.plates.channels import NUCLEI
from topoplate.plates.groups import among_wells
from topoplate.segmentation.experiments import channels_per_plane
from topoplate.segmentation.model_card import WEIGHTS, read_card, zoom_between


def outside_results(path: str, setting: str, results: str) -> Path:
    """An archived model may be used where it is, since no run writes there again."""
    folder, results_directory = Path(path).absolute(), Path(results).resolve()
    is_archived = folder.resolve().is_relative_to(results_directory / ARCHIVE_DIRECTORY)
    if folder.resolve().is_relative_to(results_directory) and not is_archived:
        raise UserError(
            f"config: {setting} lies in this run's results ({results}), where it could be replaced. "
            "Name another folder as results."
        )
    return folder


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    card: dict[str, Any]

    @classmethod
    def named(cls, path: str, setting: str, results: str) -> "SavedModel":
        folder = outside_results(path, setting, results)
        try:
            return cls(folder, read_card(folder))
        except UserError as error:
            raise UserError(f"config: {setting}: {error}") from None

    @property
    def planes(self) -> int:
        return self.card["design"]["channels"] // channels_per_plane(self.card["intake"]["detail"])

    def settings(self) -> dict[str, Any]:
        """Those of an experiment that its weights depend on."""
        design, intake = self.card["design"], self.card["intake"]
        return (
            {key: design[key] for key in ("network", "encoder", "width")}
            | {key: intake[key] for key in ("input", "tiling", "size", "preprocessing", "detail")}
            | {"target": NUCLEI if design["classes"] == [NUCLEI] else "organelles"}
        )

    def learnt(self, fields: pd.DataFrame) -> pd.Series:
        """Which fields are of a plate and well with the name of one that it learnt from."""
        wells = [(plate, well) for plate, own in self.card["experience"]["wells"].items() for well in own]
        return among_wells(fields, pd.DataFrame(wells, columns=["plate", "well"]))

    def check_planes(self, planes: list[str]) -> None:
        """As far as their names tell. What only the pixels show is refused when they are read."""
        learnt = self.card["experience"]["channels"]
        if set(planes) <= set(learnt) and planes != learnt:
            raise UserError(
                f"The model in {self.folder} reads {listed(learnt)} in that order, and is given {listed(planes)}. "
                f"Set  plates: {{channels: {{brightfield: [{', '.join(learnt)}]}}}}"
            )

    def check_pixel_sizes(self, images: pd.DataFrame) -> None:
        for row in images.dropna(subset="pixel_size_um").drop_duplicates("pixel_size_um").itertuples():
            zoom_between(self.card["intake"]["pixel_size_um"], row.pixel_size_um, row.plate)

    def caveats(self) -> list[str]:
        experience, older = self.card["experience"], f"The model {self.folder.name} goes back to an older format"
        caveats = {
            f"{older}, which does not say which wells it learnt from. Do not score it on those.": "wells_known",
            f"{older}, so it flags empty fields, but not blurred or unfamiliar ones.": "looks",
        }
        return [caveat for caveat, part in caveats.items() if not experience[part]]

    @cached_property
    def why_no_calls(self) -> str:
        if not (self.folder / CARD).exists():
            return "it was saved without a classifier, which takes a run with brightfield and classify.label"
        if ClassifierCard.read(self.folder).network_sha256 != compute_sha256(self.folder / WEIGHTS):
            return "its classifier was made with other weights. Finish the run that made it"
        return ""
