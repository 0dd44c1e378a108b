"""Prepared spectra, as they pass from job to job."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from topoplate.spectra.listing import Classes, classes_of
from topoplate.stores import Record, read_store, write_store
from topoplate.topology.rips import rips_diagrams


def as_objects(diagrams: list[NDArray], shape: tuple[int, ...]) -> NDArray:
    return np.fromiter(diagrams, object).reshape(shape)


@dataclass(frozen=True)
class Spectra:
    axis: NDArray
    intensities: NDArray  # versions, spectra, points; the first version is the spectrum itself
    rows: pd.DataFrame  # path, subject, label and side
    diagrams: NDArray | None = None  # versions, spectra, H0 and H1

    def with_diagrams(self) -> Spectra:
        if self.diagrams is not None:
            return self
        clouds = (np.column_stack([self.axis, row]) for version in self.intensities for row in version)
        diagrams = [bars for cloud in clouds for bars in rips_diagrams(cloud)]
        return replace(self, diagrams=as_objects(diagrams, (*self.intensities.shape[:2], 2)))

    def only(self, chosen: ArrayLike, augmented: bool = False) -> Spectra:
        part = slice(None if augmented else 1), np.asarray(chosen)
        diagrams = None if self.diagrams is None else self.diagrams[part]
        return Spectra(self.axis, self.intensities[part], self.rows[part[1]].reset_index(drop=True), diagrams)

    def classed(self, classes: Classes | None) -> Spectra:
        """Each label becomes its class."""
        return replace(self, rows=self.rows.assign(label=classes_of(self.rows["label"], classes)))

    def labelled(self, side: str, augmented: bool = False) -> Spectra:
        return self.only((self.rows["side"] == side) & (self.rows["label"] != ""), augmented)

    def write(self, path: str | Path) -> None:
        arrays = {"axis": self.axis, "intensities": self.intensities}
        if self.diagrams is not None:
            arrays |= {
                "bars": np.vstack(list(self.diagrams.flat)),
                "ends": np.cumsum(list(map(len, self.diagrams.flat))),
            }
        write_store(path, [Record("spectra", arrays, self.rows.to_dict("list"))])

    @classmethod
    def read(cls, path: str | Path) -> Spectra:
        ((arrays, rows),) = (({k: v[:] for k, v in own.arrays.items()}, own.facts) for own in read_store(path))
        shape = (*arrays["intensities"].shape[:2], 2)
        diagrams = as_objects(np.split(arrays["bars"], arrays["ends"][:-1]), shape) if "bars" in arrays else None
        return cls(arrays["axis"], arrays["intensities"], pd.DataFrame(rows), diagrams)
