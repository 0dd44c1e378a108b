"""Models saved by a release predict what they predicted there. released/make_fixtures.py makes a release's cases."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from helpers import snakemake

CASES = sorted(path.parent for path in Path(__file__).with_name("released").glob("*/*/case.json"))


@pytest.fixture(scope="module")
def working_directory(tmp_path_factory):
    """Shared, so that cases with the same network or movie reuse its jobs."""
    return tmp_path_factory.mktemp("released")


def test_every_released_format_has_a_case():
    cards = {path.name for case in CASES if case.parent.name == "0.5.0" for path in case.glob("model/*.json")}
    assert cards == {"model.json", "classifier.json", "card.json"}
    assert {case.name.partition("_")[0] for case in CASES} == {"plates", "spectra", "phases", "spots"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_a_released_model_gives_its_recorded_predictions(case, working_directory, monkeypatch):
    release_copy = working_directory / case.parent.name
    if not release_copy.exists():
        shutil.copytree(case.parent, release_copy)
    monkeypatch.chdir(release_copy)
    expected_tables = {f"results/tables/{path.name}": pd.read_csv(path) for path in case.glob("*.csv")}
    assert expected_tables

    snakemake(*expected_tables, config=json.loads((case / "case.json").read_text()) | {"gpus": 0})

    for path, expected in expected_tables.items():
        assert len(expected) >= 5
        actual = pd.read_csv(path)[list(expected)]
        pd.testing.assert_frame_equal(actual, expected, rtol=1e-4, atol=5e-4)  # CPUs differ by 2e-4
