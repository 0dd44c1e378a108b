"""All that a run will do: its plates, if it has any, and its studies. The run makes this once, and its jobs load it."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

from topoplate.code_hash import hash_library
from topoplate.config import list_input_paths
from topoplate.errors import UserError
from topoplate.files import replacing
from topoplate.planning.chunks import text_digest
from topoplate.planning.inventory import take_inventory
from topoplate.planning.phases import plan_phases
from topoplate.planning.plan import Plan
from topoplate.planning.site import Site
from topoplate.planning.spectra import plan_spectra
from topoplate.planning.spots import plan_spots
from topoplate.planning.studies import Study
from topoplate.settings import Config

STUDY_PLANNERS = {"spectra": plan_spectra, "phases": plan_phases, "spots": plan_spots}


@dataclass(frozen=True)
class Run:
    config: Config
    site: Site
    plan: Plan | None  # of the plates
    studies: dict[str, Study]
    notes: list[str]

    @classmethod
    def of(cls, config: Config, site: Site) -> "Run":
        named = [name for name in STUDY_PLANNERS if name in config]
        has_plates = "images" in config["plates"] or "public" in config or "simulate" in config
        plan = Plan(config, take_inventory(config), site) if has_plates or not named else None
        for name, entries in config["paper"].items():
            if entries and not (name in named or (name == "plates" and plan)):
                raise UserError(
                    f"config: paper.{name} lists tables or figures, but there are no {name} to make them of."
                )
        studies = {name: STUDY_PLANNERS[name](config, plan) for name in named}
        return cls(config, site, plan, studies, plan.notes if plan else site.notes)

    @property
    def fingerprint(self) -> str:
        """Of the files that it reads."""
        return "".join(
            [self.plan.fingerprint if self.plan else "", *(own.fingerprint for own in self.studies.values())]
        )

    @property
    def digest(self) -> str:
        return text_digest(repr((self.config, self.site.gpus, self.fingerprint, hash_library())))

    @property
    def simulated(self) -> bool:
        """Whether any of its data are."""
        return any(part.simulated for part in (self.plan, *self.studies.values()) if part)

    @property
    def saved_path(self) -> Path:
        """The file that `load` takes."""
        return Path(self.config["results"], "work", "plan", "plan.pickle")

    def list_input_files(self) -> list[str]:
        """Return the user's files that the run reads. Simulated and downloaded images are the run's own."""
        paths = list_input_paths(self.config)
        if self.plan:
            image_paths, source = self.plan.images["path"].drop_duplicates(), self.plan.source
            if source.kind != "own":
                image_paths = image_paths[~image_paths.str.startswith(f"{source.folder}/")]
            paths += image_paths.tolist()
        return paths + [str(path) for study in self.studies.values() for path in study.input_files]

    def list_saved_files(self) -> list[Path]:
        """Return the files that `write` writes."""
        return [self.saved_path, *(self.plan.list_saved_files() if self.plan else [])]

    def write(self) -> None:
        """Leave it where jobs can read it."""
        if self.plan:
            self.plan.write()
        with replacing(self.saved_path) as draft:
            draft.write_bytes(pickle.dumps(replace(self, plan=self.plan and self.plan.for_jobs())))

    @staticmethod
    def load(path: str) -> "Run":
        """Only ever for a job of the run that has just written it."""
        loaded: Run = pickle.loads(Path(path).read_bytes())
        return loaded
