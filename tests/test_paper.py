"""config/paper-small.yaml made smaller still, through `./run` and its conda environments."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from gudhi import bottleneck_distance
from scipy.spatial import KDTree

from helpers import in_browser, output_of, snakemake
from topoplate.config import load_config
from topoplate.locations import ROOT, WORKFLOW
from topoplate.planning.inventory import take_inventory
from topoplate.planning.plan import Plan
from topoplate.planning.site import Site
from topoplate.topology.curves import landscapes, silhouette
from topoplate.topology.diagrams import alpha_diagrams, cubical_diagrams

TABLES, FIGURES = [f"table_{n}" for n in range(1, 7)], [f"figure_{n}" for n in range(9, 24)]
SMALL = ROOT / "config" / "paper-small.yaml"


def run(folder, *arguments):
    return output_of([ROOT / "run", *arguments, "--configfile=tiny.json"], cwd=folder)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Like experiments stand in for each other, since every network job takes seconds to start."""
    folder, text = tmp_path_factory.mktemp("paper"), SMALL.read_text()
    config = yaml.safe_load(text)
    kept = {"organelles_fcn_50", "organelles_transfer", "nuclei_folded"}
    shown = json.dumps(config["paper"])
    for pattern, name in (("unet", "transfer"), (r"fcn_101|deeplab_\d+", "fcn_50")):
        shown = re.sub(f"organelles_({pattern})", f"organelles_{name}", shown)
    config["paper"] = json.loads(re.sub(r"nuclei_(resized|top_5|all_types)", "nuclei_folded", shown))
    for entry in config["paper"]["plates"].values():
        if "experiments" in entry:
            entry["experiments"] = list(dict.fromkeys(entry["experiments"]))
    tiny = {"size": 64, "width": 4, "encoder": "resnet18", "epochs": 2, "max_fields": 4}
    config["experiments"] = {name: config["experiments"][name] | tiny for name in sorted(kept)} | {"brightfield": False}
    config["simulate"] = {"plates": 1, "wells_per_type": 6, "fields": 2, "size": 96, "lines": [803]}
    config["classify"] |= {"epochs": 2, "folds": 2}
    config |= {"results": "results", "gpus": 0, "split": {"test": {"well": [f"A{n:02d}" for n in range(1, 8)]}}}
    (folder / "tiny.json").write_text(json.dumps(config))
    run(folder)
    return folder


def numbers(study, name):
    return pd.read_csv(study / "results" / "paper" / "plates" / f"{name}.csv")


def test_every_table_and_figure_is_made_with_its_numbers(study):
    forms = {"table": ("csv", "tex", "txt"), "figure": ("png", "pdf", "csv", "txt")}
    wanted = {f"{name}.{end}" for name in [*TABLES, *FIGURES, "table_times"] for end in forms[name.split("_")[0]]}
    assert {path.name for path in (study / "results/paper/plates").iterdir()} == wanted
    for name in TABLES + FIGURES:
        assert ("data" in numbers(study, name)) != (name in [f"figure_{n}" for n in (9, 10, 11, 12, 20)])


def test_the_worked_examples_have_their_known_answers(study):
    complexes = numbers(study, "figure_9").set_index("simplex")
    assert complexes.loc["x0 x1 x2"].tolist() == pytest.approx([3, 2.5**0.5])
    bars = numbers(study, "figure_10").to_numpy()
    assert bars == pytest.approx(np.array([[0, 0, 1.25], [0, 0, 2], [0, 0, np.inf], [1, 2.25, 2.5]]))
    loops = numbers(study, "figure_11").query("dimension == 1").groupby("cloud")["death"].max()
    assert loops["Disc"] < 0.1
    assert loops["Annulus from 0.5"] == pytest.approx(0.26, abs=0.03)
    assert numbers(study, "figure_20")["iou"].tolist() == pytest.approx([6 / 12, 13 / 19])


def test_the_tables_agree_with_the_results_that_they_come_from(study):
    tables = study / "results/tables"
    accuracy = pd.read_csv(tables / "classification.csv").set_index(["features", "classifier"])["accuracy"]
    grid = numbers(study, "table_5").drop(columns="data").set_index("features").stack()
    assert len(grid) == 12
    assert grid.tolist() == accuracy[grid.index].tolist()
    cnns = numbers(study, "table_6").set_index(["features", "classifier"])["accuracy"]
    assert len(cnns) == 5
    assert cnns.tolist() == accuracy[cnns.index].tolist()
    assert (numbers(study, "table_times")[["features_ms", "predict_ms", "fit_s"]] > 0).all(axis=None)
    types = pd.read_csv(tables / "manifest.csv").groupby("well")["cell_type"].first()
    fields = pd.read_csv(tables / "segmentation_fields.csv").join(types, on="well")
    expected = fields.query("experiment == 'nuclei_folded'").groupby("cell_type")["background_iou"].mean()
    assert numbers(study, "table_3").loc[1, expected.index].tolist() == pytest.approx(expected.tolist())
    expected = fields.query("experiment == 'organelles_transfer'").groupby("cell_type")["loss"].mean()
    losses = numbers(study, "figure_18").groupby("label")["mean_test_loss"].first()
    assert len(losses) == 3
    assert losses.tolist() == pytest.approx(expected.tolist())
    assert numbers(study, "table_1")["channel"].tolist() == [
        "Red - Cy5",
        "Blue - FITC",
        "Green - dsRed",
        "UV - DAPI",
        "TL-Brightfield - dsRed",
    ]


def test_the_report_in_a_browser(study):
    page = in_browser(study / "results/report.html")
    assert page["pictures"] == 15 + 6 + 9
    assert page["broken"] == page["outside"] == page["dead_links"] == 0
    assert page["width"] <= page["window"]
    assert all(words in page["text"] for words in ("0.938", "arXiv:2108.01625", "cannot be compared"))


def test_snakemakes_own_report(study):
    run(study, "--report=jobs.html")
    assert "A bar runs from the squared radius" in (study / "jobs.html").read_text()


def test_giotto_tda_agrees_with_our_diagrams_and_curves(study):
    (environment,) = re.findall(r"giotto\.yaml\s+(\S+)", run(study, "--list-conda-envs"))
    random = np.random.default_rng(0)
    points, image = random.uniform(0, 10, (25, 2)), random.random((12, 15))
    # Discs grow as the distance to the nearest point rises, so its cubical diagram is the alpha one, to a pixel.
    distances = KDTree(points).query(np.stack(np.mgrid[0:10:0.02, 0:10:0.02], -1))[0]
    np.savez("given.npz", points=points, image=image, distances=distances)
    output_of([study / environment / "bin/python", Path(__file__).with_name("ask_giotto.py"), WORKFLOW / "scripts"])
    theirs = np.load("answers.npz")

    def bars(name, dimension):
        own = theirs[name][(theirs[name][:, 2] == dimension) & (theirs[name][:, 1] - theirs[name][:, 0] > 1e-6), :2]
        return own[own[:, 1].argsort()]

    for dimension in (0, 1):
        assert bottleneck_distance(alpha_diagrams(points)[dimension], bars("discs", dimension)) < 0.02
        assert bottleneck_distance(cubical_diagrams(image)[dimension], bars("cubical", dimension)) < 1e-6
    assert np.sort(alpha_diagrams(points)[0][:, 1]) == pytest.approx(bars("rips", 0)[:, 1] / 2, abs=1e-5)
    for dimension, grid in enumerate(theirs["grids"]):
        ours = bars("rips", dimension)
        assert landscapes(ours, grid, 3) == pytest.approx(theirs["landscapes"][3 * dimension :][:3], abs=1e-5)
        assert silhouette(ours, grid) == pytest.approx(theirs["silhouettes"][dimension], abs=1e-5)
    features = pd.Series(theirs["features"], theirs["columns"])  # of the one loop (0.25, 0.75)
    assert features["contour_h1_bottleneck"] == pytest.approx(0.25)
    assert features["contour_h0_bottleneck"] == 0
    assert features.filter(like="contour_h1_heat").idxmax() == "contour_h1_heat_03_11"  # steps of 1/15
    assert (
        pd.read_parquet(study / "results/features/giotto.parquet")["Nuclei_" + features.index].std().gt(0).sum() > 100
    )


def rules_for(target):
    output = snakemake(target, "--dry-run", "--quiet=rules", f"--configfile={SMALL}")
    return {name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}


def test_each_can_be_asked_for_alone():
    assert set(rules_for("results/paper-small/paper/plates/figure_9.png")) == {"make_figure", "total"}
    assert rules_for("table_3")["train_network"] == 1
    assert not {"train_network", "cross_validate_cnn", "vectorise_giotto"} & set(rules_for("table_5"))


def test_the_small_study_validates_every_network_and_tests_it_on_every_type():
    config = load_config([SMALL])
    plan = Plan(config, take_inventory(config), Site(0))
    for sides in plan.sides.values():
        assert "validation" in set(sides)
        assert plan.column("cell_type", "")[sides == "test"].nunique() == 3


def test_giotto_is_refused_without_an_environment_for_it():
    assert "giotto-tda is left out" in snakemake(f"--configfile={SMALL}", succeeds=False)
    assert not Path("results").exists()


def test_the_full_protocol_is_the_same_list_and_passes_a_dry_run():
    full, small = (load_config([ROOT / "config" / name]) for name in ("paper.yaml", SMALL.name))
    published = tomllib.loads((ROOT / "resources/published/plates.toml").read_text())
    assert full["paper"] == small["paper"]
    assert set(full["paper"]["plates"]) <= set(published)
    assert list(full["experiments"]) == list(small["experiments"])
    output = snakemake("--dry-run", "--quiet=rules", f"--configfile={ROOT / 'config/paper.yaml'}")
    assert re.search(r"train_network +10\n", output)
    assert re.search(r"make_figure +15\n", output)
    assert all(name in (ROOT / "docs/paper.md").read_text() for name in full["paper"]["plates"])
