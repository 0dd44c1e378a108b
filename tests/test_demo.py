"""A small demo through `./run` and its conda environments, in a copy of the workflow that the tests may edit."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pycytominer
import pytest
import tifffile
from PIL import Image
from safetensors import safe_open
from sklearn.metrics import jaccard_score

from helpers import output_of, save, snakemake
from topoplate.environments import list_requirements
from topoplate.locations import ROOT

CONFIG = {
    "simulate": {"plates": 2, "wells_per_type": 2, "fields": 1, "size": 160},
    "classify": {"label": "cell_type", "folds": 3, "features": ["contour_silhouette"], "classifiers": ["svm"]},
    "effects": {"control": {"cell_type": ["neuron"]}},
    "split": {"test": {"plate": ["simulated_2"]}},
    "experiments": {
        "brightfield": {"steps": 80, "crop": 64},
        "organelles": {"steps": 12, "tiling": "fold", "size": 64},
    },
    "gpus": 0,
}
TRAINING = {"train_network", "tile_fields"}


def run(folder, *arguments, succeeds=True):
    command = [ROOT / "run", *arguments, f"--snakefile={folder}/Snakefile", "--configfile=demo.json"]
    return output_of(command, succeeds, cwd=folder)


def rules_to_run(folder, *arguments):
    return re.findall(r"^rule (\w+):", run(folder, "--dry-run", *arguments), re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    for name in ("workflow", "resources"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, folder)
    (folder / "demo.json").write_text(json.dumps(CONFIG))
    assert "Training brightfield: step 80 of 80" in run(folder, "all", "masks")
    return folder


@contextmanager
def edited(path, addition=b"\nEDITED = True\n"):
    content, facts = path.read_bytes(), path.stat()
    path.write_bytes(content + addition)
    yield
    path.write_bytes(content)
    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))


def test_the_tables_hold_every_field_and_sound_scores(demo):
    def table(name):
        return pd.read_csv(demo / "results" / "tables" / f"{name}.csv")

    manifest = table("manifest")
    assert list(manifest)[:7] == ["path", "plate", "well", "field", "channel", "z", "cell_type"]
    assert len(manifest) == 2 * 7 * 5
    assert all(map(os.path.isabs, manifest["path"]))
    assert table("truth")["object_f1"].item() > 0.95
    assert table("qc")["flags"].dropna().tolist() == ["empty", "empty"]
    scores = table("segmentation").set_index(["experiment", "class"])
    assert set(scores.loc["organelles"].index) == {"nuclei", "mitochondria", "actin", "er"}
    assert 0.5 < scores.loc[("brightfield", "nuclei"), "iou"] < 0.97
    assert {"selected", "contour_silhouette", "count", "count_area", "majority"} <= set(
        table("classification")["features"]
    )
    predictions = table("classification_predictions")
    assert (predictions["group"] == predictions["plate"] + "/" + predictions["well"]).all()
    features = pd.read_parquet(demo / "results/features/topology.parquet")
    assert list(features)[:3] == ["Metadata_Plate", "Metadata_Well", "Metadata_Site"]
    assert len(features) == 14


@pytest.mark.parametrize(("source", "min_iou"), [("stain", 0.85), ("organelles", 0.85), ("brightfield", 0.5)])
def test_exported_masks_overlap_the_true_nuclei(demo, source, min_iou):
    true_labels = tifffile.imread(demo / "results/simulated/outlines/simulated_1/A01_f1.tif")
    labels = tifffile.imread(demo / f"results/masks/{source}/simulated_1/A01_f1.tif")
    if source == "organelles":
        assert set(np.unique(labels)) == {0, 1, 2, 3, 4}
    else:
        assert set(np.unique(labels)) == set(range(labels.max() + 1))
    nuclei = labels == 4 if source == "organelles" else labels > 0
    assert jaccard_score(true_labels.ravel() > 0, nuclei.ravel()) > min_iou


def test_figures_show_the_numbers_of_their_tables(demo):
    def read_csv(name):
        return pd.read_csv(demo / f"results/{name}.csv")

    scores, plotted_scores = read_csv("tables/classification"), read_csv("figures/classification")
    assert len(plotted_scores.merge(scores)) == len(plotted_scores) >= 4
    quality, plotted_counts = read_csv("tables/qc"), read_csv("figures/plates_nuclei")
    assert len(plotted_counts.merge(quality, on=["plate", "well", "nuclei"])) == len(quality) == 14
    assert read_csv("figures/brightfield_training").equals(read_csv("models/brightfield/history"))


def test_both_sources_are_scored_in_the_same_folds_and_never_on_learnt_wells(demo):
    predictions = pd.read_csv(demo / "results/tables/classification_predictions.csv")
    folds = {source: set(zip(own["group"], own["fold"], strict=True)) for source, own in predictions.groupby("source")}
    wells = json.loads((demo / "results/models/brightfield/model.json").read_text())["experience"]["wells"]
    assert folds["stain"] == folds["brightfield"]
    assert len(folds["stain"]) == 6
    assert set(wells) == {"simulated_1"}
    assert set(predictions["plate"]) == {"simulated_2"}
    bias = pd.read_csv(demo / "results/tables/bias.csv")
    assert bias["by"].value_counts().to_dict() == {"all": 1, "plate": 1, "condition": 3}
    assert bias["wells"][0] == 7
    assert set(pd.read_csv(demo / "results/tables/hits.csv")["condition"]) == {"astrocyte", "microglia"}


def test_every_feature_file_goes_through_pycytominer_as_it_is(demo):
    paths = sorted((demo / "results/features").glob("*.parquet"))
    assert len(paths) == 28
    for path in paths:
        table = pd.read_parquet(path)
        features = [name for name in table if not name.startswith("Metadata_")]
        normalised = pycytominer.normalize(str(path), samples="Metadata_cell_type == 'neuron'")
        controls = normalised[normalised["Metadata_cell_type"] == "neuron"]
        assert list(normalised) == list(table)
        assert controls[features].mean().abs().max() < 1e-3


def test_the_saved_model_screens_unstained_plates_of_another_pixel_size(demo):
    for path in (demo / "results/simulated/plates/simulated_2").glob("*Brightfield*"):
        save(Path("plates/new", path.name), tifffile.imread(path).repeat(2, 0).repeat(2, 1))
    save(Path("plates/small", path.name), tifffile.imread("plates/new/" + path.name)[:200, :200])
    config = {
        "plates": {"images": "plates", "pixel_size_um": 0.45},
        "predict": {"model": f"{demo}/results/models/brightfield"},
    }
    assert "train_network" not in snakemake("all", "masks", config=config)

    wells = pd.read_csv("results/tables/wells.csv").query("plate == 'new'").set_index("well")
    before = pd.read_csv(demo / "results/tables/wells.csv").query("source == 'brightfield' and plate == 'simulated_2'")
    assert wells["nuclei"].to_numpy() == pytest.approx(before["nuclei"].to_numpy(), abs=1)
    assert wells["mean_area_um2"].median() == pytest.approx(before["mean_area_um2"].median(), rel=0.1)
    mask = tifffile.imread("results/masks/brightfield/new/A01_f1.tif")
    nuclei = pd.read_csv("results/tables/nuclei.csv").query("plate == 'new' and well == 'A01'")
    assert mask.shape == (320, 320)
    assert len(nuclei) == wells.loc["A01", "nuclei"] > 0
    assert np.array_equal(np.bincount(mask.ravel())[nuclei["nucleus"]], nuclei["area_px"])
    assert len(pd.read_parquet("results/features/brightfield_topology.parquet")) == 8
    calls = pd.read_csv("results/tables/calls.csv").set_index("plate")
    shares = calls.loc["new", ["probability_astrocyte", "probability_microglia", "probability_neuron"]]
    assert np.allclose(shares.sum(axis=1), 1)
    assert (calls.loc["new", "probability"] == shares.max(axis=1)).all()
    assert pd.isna(calls.loc["small", "predicted"])
    assert "it covers 8,100 µm²" in calls.loc["small", "not_called"]
    assert "1 well got no call" in Path("results/report.html").read_text()


def test_the_saved_model_is_fine_tuned_on_a_few_masks_of_bare_wells(demo):
    for number, path in enumerate(sorted((demo / "results/simulated/plates/simulated_2").glob("*Brightfield*")), 1):
        save(Path("plates/new", path.name), tifffile.imread(path))
        if number <= 4:
            outlines = tifffile.imread(demo / f"results/simulated/outlines/simulated_2/A0{number}_f1.tif")
            save(f"drawn/{path.stem}_cp_masks.tif", outlines)
    config = {
        "plates": {"images": "plates", "pixel_size_um": 0.9},
        "truth": {"rule": "outlines", "outlines": "drawn"},
        "experiments": {"brightfield": {"start_from": f"{demo}/results/models/brightfield", "steps": 4}},
    }
    snakemake(config=config)
    assert pd.read_csv("results/tables/segmentation.csv")["iou"].item() > 0.5
    assert pd.read_csv("results/tables/wells.csv")["source"].value_counts().to_dict() == {"brightfield": 7, "stain": 4}
    assert "fine-tuned on" in Path("results/report.html").read_text()


def is_marked_simulated(path):
    """Read the marker itself: the plates' names hold the word "simulated" too."""
    match path.suffix:
        case ".csv":
            return set(pd.read_csv(path)["data"]) <= {"simulated"}
        case ".parquet":
            return set(pd.read_parquet(path).filter(["data", "Metadata_Data"]).iloc[:, 0]) == {"simulated"}
        case ".json":
            return json.loads(path.read_text())["data"] == "simulated"
        case ".tif":
            return tifffile.tiffcomment(path) == "simulated"
        case ".png":
            with Image.open(path) as image:
                return image.info["Title"] == "simulated"
        case ".pdf":
            return b"/Title (simulated)" in path.read_bytes()
        case ".safetensors":
            return safe_open(path, "numpy").metadata() == {"data": "simulated"}
        case ".html":
            return "These data are simulated" in path.read_text()
    return False


def test_every_output_says_simulated(demo):
    paths = [path for path in (demo / "results").rglob("*.*") if not {"work", "logs", ".topoplate"} & set(path.parts)]
    assert len(paths) > 150
    assert [path for path in paths if not is_marked_simulated(path)] == []


def test_the_report_stands_alone(demo):
    page = (demo / "results/report.html").read_text()
    assert page.count("<img ") == 18
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_a_second_run_does_nothing(demo):
    assert "Nothing to be done" in run(demo, "all", "masks")


def test_one_seed_gives_one_result(demo):
    run(demo, "segment", "classify", "--config", "results=again")
    for name in ("segmentation", "segmentation_fields", "classification", "classification_predictions"):
        assert (demo / f"again/tables/{name}.csv").read_text() == (demo / f"results/tables/{name}.csv").read_text()


@pytest.mark.parametrize(
    ("module", "reruns", "spared"),
    [
        (
            "figures/predictions.py",
            {"plot_segmentation", "write_report"},
            {*TRAINING, "plot_plates", "cross_validate"},
        ),
        ("topology/curves.py", {"vectorise_diagrams", "cross_validate"}, {*TRAINING, "compute_diagrams"}),
        ("segmentation/augmentation.py", {"train_network"}, {"tile_fields", "threshold_nuclei", "vectorise_diagrams"}),
        ("segmentation/scores.py", {"score_fields", "score_truth"}, {*TRAINING, "predict_held_out"}),
        ("truth/splitting.py", {"threshold_nuclei", "train_network", "cross_validate"}, {"check_images"}),
    ],
)
def test_a_changed_module_reruns_what_imports_it(demo, module, reruns, spared):
    with edited(demo / "workflow/topoplate" / module):
        rules = set(rules_to_run(demo))
    assert reruns <= rules
    assert not spared & rules


def test_a_new_comment_reruns_nothing(demo):
    with edited(demo / "workflow/topoplate/errors.py", b"\n# a comment\n"):
        assert rules_to_run(demo) == []


def test_a_changed_setting_reruns_what_reads_it(demo):
    rules = set(rules_to_run(demo, "--config", "classify={folds: 2}"))
    assert rules == {
        "assign_folds",
        "cross_validate",
        "explain_classes",
        "save_classifier",
        "score_classifiers",
        "plot_classification",
        "record_provenance",
        "write_report",
        "default",
    }


def test_a_changed_image_reruns_what_reads_it(demo):
    plates = demo / "results/simulated/plates"
    with edited(next((plates / "simulated_2").glob("*DAPI*"))):
        rules = rules_to_run(demo)
    assert rules.count("threshold_nuclei") == rules.count("compute_diagrams") == 1
    assert not TRAINING & set(rules)
    with edited(next((plates / "simulated_1").glob("*Brightfield*"))):
        rules = rules_to_run(demo)
    assert rules.count("train_network") == 1
    assert not {"threshold_nuclei", "compute_diagrams"} & set(rules)


def test_one_job_trains_in_two_processes(demo):
    run(
        demo, "two/models/organelles/model.json", "--set-resources=train_network:processes=2", "--config", "results=two"
    )
    assert (demo / "two/logs/train/organelles.log").read_text().count("cpu in") == 1
    assert json.loads((demo / "two/models/organelles/model.json").read_text())["training"]["processes"] == 2


def test_the_provenance_records_the_config_and_the_pinned_versions(demo):
    record = json.loads((demo / "results/provenance.json").read_text())
    assert record["config"]["classify"]["folds"] == 3
    assert record["config"]["truth"]["rule"] == "adaptive"
    assert f"gudhi=={record['versions']['gudhi']}" in list_requirements("analysis")
    assert f"torch=={record['versions_torch']['torch']}" in list_requirements("torch")
    assert record["seed"] == 0
    assert len(record["input_fingerprint"]) == len(record["code_fingerprint"]) == 16


def test_an_unknown_key_stops_the_run_before_any_job(demo):
    output = run(demo, "--config", "results=never", "sead=1", succeeds=False)
    assert 'unknown key "sead". Did you mean "seed"?' in output
    assert "Traceback" not in output
    assert not (demo / "never").exists()


def test_only_networks_ask_for_a_gpu_where_there_is_one(demo, monkeypatch):
    Path("nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: a stand-in'")
    Path("nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    jobs = run(demo, "--dry-run", "--config", "results=gpu", "gpus=auto").split("\nrule ")
    assert {job.partition(":")[0] for job in jobs if "gpu=1" in job} == {
        "train_network",
        "predict_held_out",
        "predict_fields",
    }
