"""Time and peak memory of the rules, at a usual size and at ten times that, and the plan of a full study.

    ./run python benchmarks/scaling.py FOLDER_THAT_HOLDS_jump [fields] [study] [evaluator] [plan]

fields: one chunk of 2048 x 2048 mosaics of real images, through every stage. study: whole plates of small simulated
images, for the rules that see every field. Each figure is the largest among a rule's jobs, from their logs.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from threadpoolctl import threadpool_limits

from topoplate.classification.candidates import Candidate
from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.trial import Trial
from topoplate.jobs import job_log
from topoplate.locations import ROOT
from topoplate.plates.wells import well_at
from topoplate.simulate.cells import POPULATIONS, draw_cells
from topoplate.simulate.design import CELL_TYPES, CHANNELS, file_name
from topoplate.simulate.microscope import photograph, vignette

JUMP_CHANNELS = {"nuclei": "ch5", "mitochondria": "ch1", "er": "ch4", "actin": "ch2", "brightfield": "ch7"}
USAGE = re.compile(r"Done in (\S+) s.*; (\d+) MB")


def lay_out(folder: Path, wells: int, fields: int, source: Callable[[int, str], Path | None]) -> None:
    """Plates of links to a few files. `source` is given a field's number, whose remainder by 3 is its cell type."""
    rows = []
    for number in range(wells):
        plate, well = folder / "plates" / f"p{number // 384}", well_at(number % 384 // 24 + 1, number % 24 + 1)
        plate.mkdir(parents=True, exist_ok=True)
        rows.append({"plate": plate.name, "well": well, "kind": CELL_TYPES[number % 3]})
        for field in range(fields):
            for role in CHANNELS:
                path, target = plate / file_name(well, field + 1, role), source(number + 3 * wells * field, role)
                path.symlink_to(target) if target else path.touch()
    pd.DataFrame(rows).to_csv(folder / "map.csv", index=False)


def run(folder: Path, config: dict, *arguments: str) -> str:
    config = config | {"plates": {"images": "plates", "layout": "map.csv"}, "gpus": 0}
    (folder / "config.json").write_text(json.dumps(config))
    command = [str(ROOT / "run"), *arguments, "--configfile=config.json"]
    return subprocess.run(
        command, cwd=folder, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def usage(logs: Path) -> pd.DataFrame:
    found = [
        (
            log.relative_to(logs).parts[0].removesuffix(".log") + "_cnn" * (log.parent.name == "cnn"),
            *map(float, match.groups()),
        )
        for log in logs.rglob("*.log")
        if (match := USAGE.search(log.read_text()))
    ]
    return pd.DataFrame(found, columns=["job", "seconds", "MB"]).groupby("job").max()


def fields(folder: Path, scale: int) -> pd.DataFrame:
    for role, channel in JUMP_CHANNELS.items():
        images = [tifffile.imread(path) for path in sorted(Path(sys.argv[1]).glob(f"jump/*/*-{channel}*"))]
        for n in range(5):
            tifffile.imwrite(
                folder / f"{role}{n}.tif", np.block([images[n : n + 2], images[n + 2 : n + 4]])[:2048, :2048]
            )
    lay_out(folder, 12 * scale, 1, lambda number, role: folder / f"{role}{number % 5}.tif")
    classify = {
        "label": "kind",
        "features": ["giotto"],
        "classifiers": ["logistic", "image_cnn"],
        "folds": 2,
        "epochs": 2,
    }
    network = {"steps": 40 * scale, "flips": False, "max_validation_fields": 1, "register": False}
    run(folder, {"classify": classify, "experiments": {"brightfield": network}}, "all", "masks")
    work = [path.stat().st_size for path in (folder / "results/work").rglob("*") if path.is_file()]
    print(f"{len(work)} working files, {sum(work) / (12 * scale * 5 * 2 * 2048**2):.1%} of the raw data")
    for part in sorted((folder / "results").glob("work/*/")):
        print(f"  {part.name}: {sum(path.stat().st_size for path in part.rglob('*.*')) / 12e6 / scale:.2f} MB a field")
    return usage(folder / "results/logs")


def study(folder: Path, scale: int) -> pd.DataFrame:
    random, distinct = np.random.default_rng(0), 999
    for number in range(distinct):
        cells = draw_cells(POPULATIONS[CELL_TYPES[number % 3]], 96, random)
        for role, image in photograph(*cells, vignette(96, random), 1, random).items():
            tifffile.imwrite(folder / f"{role}{number}.tif", image)
    lay_out(folder, 75 * scale, 10, lambda number, role: folder / f"{role}{number % distinct}.tif")
    classify = {"label": "kind", "features": ["topology"], "classifiers": ["logistic"]}
    run(folder, {"classify": classify, "experiments": {"brightfield": False}})
    return usage(folder / "results/logs")


def one_fold(log: Path, kind: str, samples: int) -> None:
    """Of the 15 that a feature set needs. The features are 376 mixtures of 30 sources, as correlated as real ones."""
    random, groups = np.random.default_rng(0), np.arange(samples) // 10
    sources = random.normal(size=(samples, 30)) + 0.4 * np.eye(3, 30)[groups % 3]
    values = np.tanh(sources @ random.normal(0, 0.3, (30, 376))).astype(np.float32)
    trial, classifier = Trial(groups % 3, groups), CLASSIFIERS[kind]
    candidates = {Candidate("", kind, "", value, False): classifier for value in classifier.values}
    with job_log(str(log)), threadpool_limits(1):
        trial.predict_rest(values, None, trial.fold_of > 0, candidates)


def evaluator(folder: Path, scale: int) -> pd.DataFrame:
    with get_context("spawn").Pool(2, maxtasksperchild=1) as pool:
        pool.starmap(one_fold, [(folder / f"{kind}.log", kind, 7680 * scale) for kind in CLASSIFIERS], 1)
    return usage(folder)


def plan(folder: Path, scale: int) -> pd.DataFrame:
    """The files are empty, so none can have been opened."""
    lay_out(folder, 768 * scale, 10, lambda *_: None)
    start = time.perf_counter()
    output = run(folder, {"classify": {"label": "kind"}}, "--dry-run", f"--profile={ROOT / 'cluster'}")
    jobs = re.findall(r"total +(\d+)", output)[0]
    return pd.DataFrame({"seconds": time.perf_counter() - start, "jobs": jobs}, ["dry run"])


if __name__ == "__main__":
    for part in (fields, study, evaluator, plan):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            tables = {}
            for scale in (1, 10):
                with tempfile.TemporaryDirectory() as scratch:
                    tables[f"{part.__name__} x{scale}"] = part(Path(scratch), scale)
            print(pd.concat(tables, axis=1).to_string(), flush=True)
