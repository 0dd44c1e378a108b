"""The two installs by pip, each into a new virtual environment outside the checkout. They download from PyPI."""

import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from helpers import incell, output_of, save
from topoplate.locations import ROOT

SMALL_PLATE = "simulate={plates: 1, wells_per_type: 3, fields: 1, size: 128}"


def create_virtual_environment(directory, requirements, python=sys.executable):
    """Return the variables of a shell in which it is active, and in which there is no conda."""
    output_of([python, "-m", "venv", directory], cwd=directory.parent)
    output_of([directory / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", *requirements])
    return os.environ | {"PATH": f"{directory / 'bin'}:{os.defpath}", "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}


@pytest.fixture(scope="module")
def wheel_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    output_of([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", f"--wheel-dir={directory}", ROOT])
    yield directory
    shutil.rmtree(directory)  # with torch, the environment takes 7 GB


@pytest.fixture(scope="module")
def run_topoplate(wheel_directory):
    variables = create_virtual_environment(wheel_directory / "venv", wheel_directory.glob("*.whl"))
    return lambda *arguments: output_of(["topoplate", *arguments], env=variables)


def test_the_wheel_runs_a_users_plates(run_topoplate):
    assert "simulate_plate" in run_topoplate("run", "--dry-run")
    save(f"plates/{incell('A01')}")
    assert "topoplate run qc" in run_topoplate("init", "plates")
    assert "The report is results/plates/report.html" in run_topoplate("run")
    assert pd.read_csv("results/plates/tables/qc.csv")["nuclei"].tolist() == [3]


def test_the_wheel_trains_a_network(run_topoplate):
    run_topoplate(
        "run", "segment", "--config", SMALL_PLATE, "experiments={brightfield: {steps: 80, crop: 64, batch: 4}}"
    )
    assert pd.read_csv("results/demo/tables/segmentation.csv")["iou"].item() > 0.3


@pytest.mark.parametrize(
    ("study", "table_name", "column", "expected_value"),
    [
        ("spectra", "spectra", "features", "rips_betti_50_concat"),
        ("phases", "phases", "features", "hog"),
        ("spots", "spots_detection", "label", "treated"),
    ],
)
def test_the_wheel_runs_each_studys_demo(run_topoplate, wheel_directory, study, table_name, column, expected_value):
    (config_path,) = wheel_directory.glob(f"venv/lib/*/site-packages/topoplate/bundle/config/{study}.yaml")
    assert f"The report is results/{study}-demo/report.html" in run_topoplate("run", f"--configfile={config_path}")
    assert expected_value in set(pd.read_csv(f"results/{study}-demo/tables/{table_name}.csv")[column])


def test_an_ordinary_snakemake_plans_the_demo_and_names_what_it_lacks(tmp_path):
    newest_python = shutil.which("python3.15", path="/usr/local/bin:/usr/bin") or sys.executable
    packages = ["snakemake", "snakemake-executor-plugin-slurm"]
    variables = create_virtual_environment(tmp_path / "venv", packages, newest_python)
    for name in ("Snakefile", "workflow", "cluster", "config"):
        Path(name).symlink_to(ROOT / name)

    def run_snakemake(*arguments, succeeds=True):
        output = output_of(["snakemake", *arguments], succeeds, env=variables)
        assert "Traceback" not in output
        return output

    output = run_snakemake("--profile", "cluster", "--dry-run")
    assert "train_network" in output
    assert "no conda on PATH" in output.splitlines()[-1]
    for study in ("spectra", "phases", "spots"):
        assert "write_report" in run_snakemake("--dry-run", f"--configfile=config/{study}.yaml")
    for options in (["--cores=1"], ["--dry-run", "--sdm=conda"]):
        assert "no conda on PATH" in run_snakemake(*options, succeeds=False)
    assert not Path("results").exists()

    save("plates/A01_s1_w1.tif")  # the channel's name is in the file's header
    output = run_snakemake("--dry-run", "--config", "plates={images: plates}", succeeds=False)
    assert "pip install tifffile==" in output
