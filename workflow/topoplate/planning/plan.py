"""The plan of a run: which fields each job reads. Snakemake's rules ask it; it does not know Snakemake."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from topoplate.errors import UserError
from topoplate.lots import lot
from topoplate.planning.chunks import Chunk, Chunks, digest, hashed, text_digest
from topoplate.planning.cohort import Cohort
from topoplate.planning.costs import Size
from topoplate.planning.experiments import why_untrainable
from topoplate.planning.inventory import Inventory
from topoplate.planning.screen import Screen
from topoplate.planning.sides import saved_sides, sides_in
from topoplate.planning.site import Site
from topoplate.planning.splits import TEST, TRAIN, VALIDATION
from topoplate.planning.stamps import megapixels
from topoplate.plates.channels import BRIGHTFIELD, OUTLINES, roles_read_for
from topoplate.plates.selection import Selection
from topoplate.results import write_result
from topoplate.settings import Config

CALIBRATION_FIELDS = 16


class Plan(Cohort):
    def __init__(self, config: Config, inventory: Inventory, site: Site) -> None:
        super().__init__(config, inventory)
        self.notes += site.notes
        described = inventory.described()
        self.jobs = Chunks(self.images, self.fields, self.folder / "plates")
        self.described_digest = digest(
            self.jobs.hashes["places"], hashed(described.columns.to_series()), hashed(described)
        )
        self.fingerprint = text_digest(digest(self.jobs.hashes["stamps"]) + self.described_digest)
        self.size = Size(
            len(self.fields), config["simulate"]["size"] ** 2 / 1e6 if self.simulated else megapixels(self.images)
        )
        self.sides = {
            name: saved_sides(self, self.saved) if self.saved else sides_in(self, name) for name in self.experiments
        }
        self.sides = {name: sides.astype("category") for name, sides in self.sides.items()}  # quick to compare
        self.screen = Screen(self, self.sides.get(BRIGHTFIELD))

    @property
    def has_labels(self) -> bool:
        return not self.screen.why_unclassified

    def insist_on(self, experiments: Collection[str]) -> None:
        for name in experiments:
            if reason := why_untrainable(self.sides[name], self.config["split"]["group_by"]):
                self.require(self.experiments[name].task.roles, f'Experiment "{name}"')
                if (earlier := self.experiments[name].earlier) and earlier.learnt(self.fields).any():
                    reason += ". Wells with the plate and well names of those that start_from learnt from are no test"
                raise UserError(f'Experiment "{name}" cannot be trained: {reason}.')

    def experiments_to_run(self, insist: bool = False) -> list[str]:
        """Those that the data allow. One that was asked for, or with `insist` the lack of any, is an error instead."""
        if self.saved:
            if insist and not self.tested(BRIGHTFIELD).any():
                raise UserError(
                    "Scoring predict.model takes stained wells that it did not learn from, and there are none."
                )
            return [BRIGHTFIELD] if self.tested(BRIGHTFIELD).any() else []
        runnable = [name for name, sides in self.sides.items() if not why_untrainable(sides, "")]
        self.insist_on([name for name, own in self.experiments.items() if own.requested or (insist and not runnable)])
        return runnable

    def learning(self, experiment: str) -> pd.Series:
        return self.sides[experiment].isin([TRAIN, VALIDATION])

    def tested(self, experiment: str) -> pd.Series:
        return self.sides[experiment] == TEST

    def chunks(self, fields: pd.Series | None = None) -> list[Chunk]:
        return self.jobs.names if fields is None else self.jobs.holding(fields.to_numpy())

    def plates(self, fields: pd.Series | None = None) -> list[str]:
        return list(dict.fromkeys(plate for plate, _ in self.chunks(fields)))

    def field_count(self, plate: str | None, chunk: str | None, fields: pd.Series | None = None) -> int:
        """Of some fields or all, in a chunk, on a plate, or in the study."""
        wanted = np.ones(len(self.fields), bool) if fields is None else fields.to_numpy()
        return int((wanted[self.jobs.fields_in(plate, chunk or "")] if plate else wanted).sum())

    def job(
        self, plate: str, chunk: str, roles: Collection[str], fields: pd.Series | None = None, by_split: bool = False
    ) -> Selection:
        """The chosen fields of a chunk (or with "" of a plate), by default those that have all the roles."""
        wanted = (self.having(roles) if fields is None else fields).to_numpy()
        return self.jobs.selection(plate, chunk, roles, wanted, "pixel_sizes", *(["sides"] if by_split else []))

    def whole_chunk(self, plate: str, chunk: str) -> Selection:
        return self.jobs.selection(plate, chunk, set(self.counts) - {OUTLINES}, np.ones(len(self.fields), bool))

    def calibration_sample(self, plate: str, role: str) -> Selection:
        keys = sorted(self.job(plate, "", [role])["keys"], key=lambda key: lot(key, 0, "calibration"))
        sample = self.fields.index.isin(keys[:CALIBRATION_FIELDS], level="key")
        return self.jobs.selection(plate, "", roles_read_for(role), sample, "pixel_sizes")

    def listings(self, fields: pd.Series) -> dict[str, str]:
        return {plate: str(self.jobs.listing(plate)) for plate in self.plates(fields)}

    def part_for_exclusions(self) -> dict:
        indexes = self.inventory.indexes
        return {
            "folder": str(self.folder),
            "indexes": indexes,
            "whole_plates": set(self.config["plates"].get("include", {})) <= {"plate"},
            "digest": digest(
                hashed(self.inventory.excluded), np.array([Path(path).stat().st_mtime_ns for path in indexes])
            ),
        }

    def part_for_manifest(self) -> dict:
        return {"folder": str(self.folder), "digest": self.described_digest}

    def part_for_split(self) -> dict:
        return {"folder": str(self.folder), "digest": digest(self.jobs.hashes["sides"])}

    def for_jobs(self) -> "Plan":
        """Without its rows for each image, which would cost every job of a large study a gigabyte."""
        light, nothing = copy(self), pd.DataFrame()
        light.described_fields, light.channel_names = self.described_fields, self.channel_names
        light.names_in_order = self.names_in_order
        light.images, light.inventory = nothing, replace(self.inventory, images=nothing, layout=nothing)
        return light

    def _list_saved_tables(self) -> dict[Path, Callable[[], pd.DataFrame]]:
        """Return the path of each table that jobs read, with a function that builds it."""
        rows_by_plate, is_used = self.images.groupby("plate_id").indices, self.images["channel"] != OUTLINES
        return {self.jobs.listing(plate): partial(self.images.take, rows) for plate, rows in rows_by_plate.items()} | {
            self.folder / "images.csv": lambda: self.images[is_used],
            self.folder / "layout.csv": lambda: self.inventory.described()[is_used],
            self.screen.listing: lambda: self.screen.table().reset_index(),
            self.folder / "excluded.csv": lambda: self.inventory.excluded,
        }

    def list_saved_files(self) -> list[Path]:
        return list(self._list_saved_tables())

    def write(self) -> None:
        """Leave its tables where jobs can read them."""
        for path, build_table in self._list_saved_tables().items():
            write_result(build_table(), path)
