"""Reference values of whole computations, so that a refactoring cannot change a number unnoticed.

After an intended change, write them again and review the diff:  TOPOPLATE_UPDATE_REFERENCES=1 ./run test THIS_FILE
"""

import os
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

from helpers import snakemake

REFERENCE_DIRECTORY = Path(__file__).with_name("reference")
STUDIES_CONFIG = {
    "spectra": {"simulate": {"subjects": 8, "spectra": 4}, "step": 4},
    "phases": {
        "simulate": {"movies": 2, "frames": 30, "size": 160},
        "descriptors": ["chromatin_topology", "pixels_54", "hog", "gist"],
        "codings": ["topographic"],
        "dictionary": {"side": 4},
        "folds": 2,
    },
    "spots": {"simulate": {"images": 2}, "reference": "control", "noise": "background", "batch": "day"},
}
PLATES_CONFIG = {
    "simulate": {"plates": 1, "wells_per_type": 5, "fields": 1, "size": 160},
    "classify": {"label": "cell_type", "folds": 3, "features": ["topology"]},
    "effects": {"control": {"cell_type": ["neuron"]}},
    "experiments": {"brightfield": False},
}
TRAINING_CONFIG = {
    "simulate": {"plates": 1, "wells_per_type": 2, "fields": 1, "size": 128},
    "experiments": {"brightfield": {"steps": 6, "crop": 64, "batch": 4, "precision": "float32"}},
    "gpus": 0,
}


def assert_matches_reference(table, name, relative_tolerance=1e-4):
    path = REFERENCE_DIRECTORY / f"{name}.csv"
    if os.environ.get("TOPOPLATE_UPDATE_REFERENCES"):
        table.to_csv(path, index=False, float_format="%.7g")
    expected = pd.read_csv(path)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=relative_tolerance, atol=1e-6)


def make_tables(directory, config, table_names):
    with chdir(directory):
        snakemake(*(f"results/tables/{name}.csv" for name in table_names), config=config)
    return {name: pd.read_csv(directory / f"results/tables/{name}.csv") for name in table_names}


def test_the_features_of_a_whole_image():
    Path("plate").mkdir()
    shutil.copy(REFERENCE_DIRECTORY / "simulated_stain.tif", "plate/A01_f1_DAPI.tif")
    snakemake("topology", config={"plates": {"images": "plate", "pixel_size_um": 0.9}})
    samples = {}
    for path in sorted(Path("results/features").iterdir()):
        values = pd.read_parquet(path).filter(like="Nuclei_").iloc[0]
        samples[path.stem] = values if path.stem in ("topology", "count_area") else values[5::23]
    assert len(samples["topology"]) == 376
    table = pd.concat(samples, names=["feature_set", "feature"]).rename("value").reset_index()
    assert_matches_reference(table, "features")


PLATE_TABLES = ["truth", "qc", "classification", "hits"]
STUDY_TABLES = ["spectra", "phases", "phases_tracking", "spots_detection", "spots_classification", "spots_tests"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return make_tables(tmp_path_factory.mktemp("tables"), PLATES_CONFIG | STUDIES_CONFIG, PLATE_TABLES + STUDY_TABLES)


@pytest.mark.parametrize("table_name", PLATE_TABLES + STUDY_TABLES)
def test_the_scores_of_plates_and_of_each_study(tables, table_name):
    assert_matches_reference(tables[table_name], table_name)


def test_the_losses_of_a_short_training():
    snakemake("results/models/brightfield/history.csv", config=TRAINING_CONFIG)
    history = pd.read_csv("results/models/brightfield/history.csv")
    losses = history[["step", "learning_rate", "training_loss", "validation_loss"]]
    assert_matches_reference(losses, "training", relative_tolerance=5e-3)  # a CPU's instruction set changes the sums
