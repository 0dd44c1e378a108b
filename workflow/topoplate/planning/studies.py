"""The smaller studies of a run: what each reads, so that a mistake is found at once and a change is noticed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topoplate.classification.study_models import CARD, EXAMPLES, StudyModel
from topoplate.errors import UserError
from topoplate.planning.chunks import text_digest
from topoplate.planning.saved_models import outside_results
from topoplate.planning.stamps import stamp
from topoplate.settings import Config


@dataclass(frozen=True)
class Study:
    settings: Config  # with the paths of what is simulated for it
    simulated: bool
    digest: str  # of the files that it reads, but for those of its parts
    samples: int
    parts: dict[str, Any] = field(default_factory=dict)  # what each of its jobs works on, if it is divided among them
    megapixels: float = 0
    input_files: tuple[str | Path, ...] = ()  # the user's, which no job may replace

    @property
    def fingerprint(self) -> str:
        return text_digest(repr((self.digest, self.parts)))


def digest_of(paths: Iterable[str | Path]) -> str:
    return text_digest(repr([(str(path), stamp(str(path), None)) for path in paths]))


def model_files(config: Config, study: str, paths: Iterable[str], key: str = "model") -> list[Path]:
    """Of saved models, which must be sound."""
    folders = [outside_results(path, f"{study}.{key}", config["results"]) for path in paths]
    for folder in folders:
        if StudyModel.read(folder, study).simulated and "simulate" not in config[study]:
            raise UserError(f"config: {study}.{key} learnt from simulated data, and can say nothing of real data.")
    return [folder / name for folder in folders for name in (CARD, EXAMPLES)]


def check_exhibits(config: Config, study: str, figures: Collection[str]) -> None:
    """`figures` are the kinds that are not tables."""
    for name, entry in config["paper"][study].items():
        if not name.startswith(wanted := "figure" if entry["kind"] in figures else "table"):
            raise UserError(f'config: paper.{study}.{name} is of kind "{entry["kind"]}", so name it {wanted}_….')


def simulated_file(config: Config, study: str, name: str) -> str:
    return str(Path(config["results"], "simulated", study, name).absolute())
