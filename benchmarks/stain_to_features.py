"""From a stain image to its features: the workflow against a plain script.

The workflow is run for real, on a small and on a larger plate. The difference is its cost for each added field.
Fields are mosaics of real Hoechst images, and crowded simulated ones.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

import gudhi
import numpy as np
import tifffile
from gudhi.representations import Silhouette
from numpy.typing import NDArray
from scipy import ndimage
from skimage import feature, filters, measure, segmentation

from timing import Row, job_seconds, on_cores, run_workflow, seconds
from topoplate.locations import ROOT
from topoplate.plates.channels import NUCLEI
from topoplate.plates.fields import Field
from topoplate.plates.images import read_planes
from topoplate.plates.selection import ImageRef
from topoplate.plates.wells import ROWS
from topoplate.simulate.cells import POPULATIONS, draw_cells
from topoplate.simulate.microscope import photograph, vignette
from topoplate.topology.feature_sets import field_vectors
from topoplate.topology.filtrations import field_diagrams
from topoplate.truth.calibration import calibrate
from topoplate.truth.nuclei_records import nuclei_record
from topoplate.truth.rules import ADAPTIVE, TruthRule

SIDE, FEW, DISTINCT = 2048, 16, 4


def plain_script(path: Path) -> NDArray:
    smooth = filters.gaussian(tifffile.imread(path), 2)
    mask = smooth > filters.threshold_otsu(smooth)
    distance = ndimage.distance_transform_edt(mask)
    peaks = feature.peak_local_max(distance, min_distance=8, threshold_abs=2)
    markers = np.zeros(mask.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    labels = segmentation.watershed(-distance, markers, mask=mask)
    tree = gudhi.AlphaComplex(points=[region.centroid for region in measure.regionprops(labels)]).create_simplex_tree()
    tree.compute_persistence()
    diagrams = [tree.persistence_intervals_in_dimension(dimension) for dimension in (0, 1)]
    return Silhouette(resolution=200).fit_transform([bars[np.isfinite(bars[:, 1])] for bars in diagrams])


def real_fields(data: Path, side: int = SIDE) -> Iterator[NDArray]:
    images = [tifffile.imread(path) for path in sorted(data.glob("jump/*/*-ch5*"))]
    for start in range(DISTINCT):
        a, b, c, d = images[start : start + 4]
        yield np.pad(np.block([[a, b], [c, d]]), (0, side), "symmetric")[:side, :side]


def crowded_fields() -> Iterator[NDArray]:
    random = np.random.default_rng(0)
    for _ in range(DISTINCT):
        cells = [labels.repeat(2, 0).repeat(2, 1) for labels in draw_cells(POPULATIONS["astrocyte"], SIDE // 2, random)]
        yield photograph(cells[0], cells[1], vignette(SIDE, random), 1, random)["nuclei"]


def plate_of(files: list[Path], fields: int, folder: Path) -> dict:
    """A config for so many links to the files."""
    plate = Path(tempfile.mkdtemp(dir=folder))
    for number in range(fields):
        well = f"{ROWS[number // 32 % 16]} - {number // 512 + 1:02d}"
        (plate / f"{well}(fld {number % 32 + 1} wv DAPI - DAPI).tif").symlink_to(files[number % DISTINCT])
    return {"results": f"{plate}_results", "plates": {"images": str(plate)}}


def saved(images: Iterable[NDArray], folder: Path, compression: str | None = None) -> list[Path]:
    files = [Path(tempfile.mkdtemp(dir=folder), f"{number}.tif") for number in range(DISTINCT)]
    for path, image in zip(files, images, strict=True):
        tifffile.imwrite(path, image, compression=compression)
    return files


def plain_seconds(files: list[Path]) -> float:
    with redirect_stdout(None):  # GUDHI prints remarks on empty diagrams
        return seconds(lambda: list(map(plain_script, files)), 3) / DISTINCT


def compare(name: str, files: list[Path], fields: int, folder: Path) -> Row:
    """The baseline is timed before and after, since a shared machine's speed drifts."""
    with on_cores(1):
        before = plain_seconds(files)
        reading = seconds(lambda: [read_planes(ImageRef(str(path))) for path in files], 3) / DISTINCT
        few, many = (run_workflow(folder, plate_of(files, count, folder), "topology") for count in (FEW, fields))
        plain = (before + plain_seconds(files)) / 2
    return Row(f"Stain to features, {name}", (many - few) / (fields - FEW), plain, f"reading alone {reading:.2g} s")


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    """Whole chunks of 256 are added, so that the start of their jobs counts."""
    yield compare("2048 px", saved(real_fields(data), scratch), FEW + 512, scratch)
    yield compare("2048 px, LZW", saved(real_fields(data), scratch, "lzw"), FEW + 256, scratch)
    yield compare("2048 px, crowded", saved(crowded_fields(), scratch), FEW + 256, scratch)
    yield compare("4096 px", saved(real_fields(data, 4096), scratch), FEW + 256, scratch)
    yield compare("256 px, sparse", saved(real_fields(data, 256), scratch), FEW + 1024, scratch)


def two_cores(data: Path, scratch: Path) -> Iterator[Row]:
    files = saved(real_fields(data), scratch)
    one, two = (run_workflow(scratch, plate_of(files, 2048, scratch), "topology", cores=cores) for cores in (1, 2))
    busiest = max(cpu / clock for clock, cpu in map(job_seconds, scratch.glob("*/logs/nuclei/**/*.log")))
    yield Row("Two cores against one, 2,048 fields", two, one, f"a job of one thread used {busiest:.2f} cores at most")


def through_the_library(files: list[Path]) -> list[dict[str, NDArray]]:
    fields = [Field(str(number), "", {NUCLEI: [ImageRef(str(path))]}) for number, path in enumerate(files)]
    calibration = calibrate(fields, NUCLEI)
    records = (nuclei_record(field, calibration, TruthRule(ADAPTIVE)) for field in fields)
    return [field_vectors(field_diagrams(record).arrays, SIDE / 4) for record in records]


def interfaces(data: Path, scratch: Path) -> Iterator[Row]:
    """A small study from start to end, where start-up outweighs the work; and a large one of small fields."""
    files = saved(real_fields(data), scratch)
    ten = (files * 3)[:10]
    with on_cores(1):
        plain = 10 * plain_seconds(files)
        yield Row("10 fields through the library", seconds(lambda: through_the_library(ten), 3), plain)
    launchers = {"topoplate run": [sys.executable, "-m", "topoplate.cli", "run"], "./run": [str(ROOT / "run")]}
    for name, launcher in launchers.items():
        spent = min(run_workflow(scratch, plate_of(files, 10, scratch), "topology", launcher=launcher) for _ in "12")
        yield Row(f"10 fields through `{name}`", spent, plain)
    small = saved(real_fields(data, 256), scratch)
    for count in (1000, 10_000):
        spent = run_workflow(scratch, plate_of(small, count, scratch), "topology", cores=2)
        yield Row(f"{count:,} fields of 256 px, on two cores", spent)
