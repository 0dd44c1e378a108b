"""Rips diagrams of real spectra beside ripser's."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ripser import ripser

from timing import Row
from topoplate.config import checked
from topoplate.spectra.preparation import prepare
from topoplate.topology.diagrams import finite
from topoplate.topology.rips import rips_diagrams

SPECTRA = 20


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    table = str(data / "raman" / "mouse_colon.csv.gz")
    spectra, _ = prepare(checked({"spectra": {"table": table}})["spectra"], seed=0)
    chosen = spectra.intensities[0, :: max(1, len(spectra.rows) // SPECTRA)]
    ours_s = theirs_s = difference = 0.0
    for cloud in (np.column_stack([spectra.axis, row]) for row in chosen):
        start = time.perf_counter()
        ours = rips_diagrams(cloud)
        between = time.perf_counter()
        theirs = ripser(cloud)["dgms"]
        ours_s, theirs_s = ours_s + between - start, theirs_s + time.perf_counter() - between
        for own, other in zip(ours, map(finite, theirs), strict=True):
            difference = max(difference, np.abs(np.sort(own, axis=0) - np.sort(other, axis=0)).max(initial=0))
    note = f"bars differ by {difference:.0e} at most"
    yield Row("Rips diagrams of a spectrum", ours_s / len(chosen), theirs_s / len(chosen), note)
