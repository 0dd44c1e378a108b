"""Save models with a release, apply them, and keep both: make_fixtures.py CHECKOUT OUTPUT_DIRECTORY

CHECKOUT is a checkout of the release. All data are simulated. tests/test_released_models.py applies each model again
with the current code and expects the same tables.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd
import tifffile

SMALL_MOVIES = {"movies": 2, "frames": 30, "size": 160}
PLATES = {
    "simulate": {"plates": 2, "wells_per_type": 12, "fields": 1, "size": 224},
    "split": {"test": {"plate": ["simulated_2"]}},
    "experiments": {"brightfield": {"steps": 300, "crop": 64, "precision": "float32"}},
}
SPOTS = {"label": "condition", "reference": "control", "noise": "background", "batch": "day"}


def run_workflow(config: dict, target: str) -> None:
    Path("config.json").write_text(json.dumps(config | {"gpus": 0}))
    subprocess.run([CHECKOUT / "run", target, "--quiet=all", "--configfile=config.json"], check=True)


def save_case(name: str, training_config: dict, target: str, model_name: str) -> Path:
    """Train a model, and copy it to the case's directory. Cases with one network share its files."""
    run_workflow(training_config | {"results": f"training/{model_name}"}, target)
    return shutil.copytree(Path("training", model_name, "models", model_name), OUTPUT / name / "model")


def save_predictions(name: str, config: dict, target: str, tables: list[str]) -> None:
    """Apply the case's model to the stored inputs. Paths in `config` are relative to a copy of the fixtures."""
    shutil.copytree(OUTPUT, ".", dirs_exist_ok=True)
    run_workflow(config | {"results": f"applied/{name}"}, target)
    (OUTPUT / name / "case.json").write_text(json.dumps(config, indent=2) + "\n")
    for table_name in tables:
        table = pd.read_csv(f"applied/{name}/tables/{table_name}.csv", dtype=str)
        table.drop(columns="path", errors="ignore").to_csv(OUTPUT / name / f"{table_name}.csv", index=False)


def compress_image(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(destination, tifffile.imread(source), compression="zlib", predictor=True, description="simulated")


def make_plate_cases() -> None:
    for classifier in ("logistic", "svm", "lightgbm", "xgboost"):
        name = f"plates_{classifier}"
        classify = {"label": "cell_type", "folds": 3, "features": ["topology"], "classifiers": [classifier]}
        model_directory = save_case(name, PLATES | {"classify": classify}, "classify", "brightfield")
        if classifier == "logistic":
            images = sorted(Path("training/brightfield/simulated/plates/simulated_1").glob("*Brightfield*"))
            for path in images[:5]:
                compress_image(path, OUTPUT / "inputs/plate" / path.name)
        else:
            for file_name in ("weights.safetensors", "model.json", "history.csv"):
                (model_directory / file_name).unlink()
                (model_directory / file_name).symlink_to(Path("../../plates_logistic/model", file_name))
        config = {
            "plates": {"images": "inputs/plate", "pixel_size_um": 0.9},
            "predict": {"model": f"{name}/model"},
            "experiments": {"brightfield": {"precision": "float32"}},
        }
        save_predictions(name, config, "all", ["calls", "nuclei"] if classifier == "logistic" else ["calls"])


def make_spectra_cases() -> None:
    design = {"subjects": 12, "spectra": 6}
    run_workflow({"results": "new", "seed": 1, "spectra": {"simulate": design, "features": ["slope"]}}, "spectra")
    pd.read_csv("new/simulated/spectra/spectra.csv")[::9].to_csv(OUTPUT / "inputs/spectra.csv", index=False)
    for features, classifier in (("band_persistence", "committee"), ("rips_betti_50_concat", "lasso")):
        name = f"spectra_{classifier}"
        settings = {"simulate": design, "features": [features], "classifiers": [classifier], "step": 4}
        save_case(name, {"spectra": settings}, "spectra", "spectra")
        config = {"spectra": {"simulate": {}, "table": "inputs/spectra.csv", "model": f"{name}/model"}}
        save_predictions(name, config, "spectra", ["spectra_calls"])


def make_phases_cases() -> None:
    for descriptor, classifier in (("chromatin_topology", "svm"), ("hog", "logistic"), ("sift", "svm")):
        name = f"phases_{descriptor}"
        settings = {"descriptors": [descriptor], "classifiers": [classifier], "codings": [], "folds": 2}
        save_case(name, {"phases": settings | {"simulate": SMALL_MOVIES}}, "phases", "phases")
        movie = tifffile.imread(sorted(Path("training/phases/simulated/phases").glob("*.tif"))[-1])[:10]
        tifffile.imwrite(OUTPUT / "inputs/movie.tif", movie, imagej=True, compression="zlib", metadata={"axes": "TYX"})
        config = {"phases": {"simulate": {}, "movies": "inputs/movie.tif", "model": f"{name}/model"}}
        save_predictions(name, config, "phases", ["phases_nuclei"])


def make_spots_case() -> None:
    save_case("spots", {"spots": SPOTS | {"simulate": {"images": 2}}}, "spots", "spots")
    run_workflow({"results": "new", "seed": 1, "spots": SPOTS | {"simulate": {"images": 1}}}, "spots")
    compress_image(sorted(Path("new/simulated/spots").glob("*.tif"))[-1], OUTPUT / "inputs/spots.tif")
    (OUTPUT / "inputs/spots.csv").write_text("path,condition\nspots.tif,unknown\n")
    config = {"spots": {"simulate": {}, "images": "inputs/spots.csv", "models": ["spots/model"]}}
    save_predictions("spots", config, "spots", ["spots"])


if __name__ == "__main__":
    CHECKOUT, OUTPUT = (Path(argument).absolute() for argument in sys.argv[1:])
    (OUTPUT / "inputs").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch_directory, chdir(scratch_directory):
        make_plate_cases()
        make_spectra_cases()
        make_phases_cases()
        make_spots_case()
