from contextlib import chdir
from pathlib import Path

import gudhi.representations as representations
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from ripser import ripser
from sklearn.metrics import precision_recall_fscore_support

from helpers import in_browser, snakemake
from topoplate.classification.label_scores import label_table
from topoplate.classification.lessons import Lesson
from topoplate.classification.study_models import StudyModel
from topoplate.errors import UserError
from topoplate.locations import ROOT
from topoplate.results import read_result
from topoplate.simulate.spectra import simulate_spectra
from topoplate.spectra.bands import deciding_bands
from topoplate.spectra.clusters import matched_accuracy
from topoplate.spectra.collection import Spectra, as_objects
from topoplate.spectra.feature_sets import band_persistence, persistence_at_peaks, smooth_rows
from topoplate.spectra.grids import rips_sets
from topoplate.spectra.scores import clinical_table, negative_class
from topoplate.topology.diagrams import cubical_diagrams, finite
from topoplate.topology.rips import rips_diagrams
from topoplate.topology.vectorisers import DiagramVectors


@pytest.mark.filterwarnings("ignore:The input")  # ripser doubts clouds of two points
@pytest.mark.parametrize("kind", ["walk", "cloud", "lattice", "line", "ring"])
@given(seed=st.integers(0, 10**6), count=st.integers(2, 70), stretch=st.sampled_from([0.01, 1, 30]))
def test_rips_diagrams_are_ripsers(kind, seed, count, stretch):
    random, steps = np.random.default_rng(seed), np.arange(count)
    points = {
        "walk": np.column_stack([400 + 2 * steps, random.normal(size=count).cumsum()]),
        "cloud": random.normal(size=(count, 2)),
        "lattice": random.integers(7, size=(count, 2)),
        "line": np.column_stack([steps, steps]) ** 2,
        "ring": np.column_stack([np.cos(2 * np.pi * steps / count), np.sin(2 * np.pi * steps / count)]),
    }[kind] * [1, stretch]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    for ours, theirs in zip(rips_diagrams(points), ripser(distances, distance_matrix=True)["dgms"], strict=True):
        assert np.sort(ours, axis=0) == pytest.approx(np.sort(finite(theirs), axis=0), rel=1e-5)


def test_vectors_are_gudhis_on_a_grid_from_the_training_diagrams_alone():
    diagrams = [np.random.default_rng(seed).uniform(0, 5, (30, 2)).cumsum(axis=1) for seed in range(3)]
    known, other = as_objects(diagrams[:2], (2, 1)), as_objects([3 * diagrams[2]], (1, 1))
    betti, image = DiagramVectors("betti", 25).fit(known), DiagramVectors("image", 10, 0.7).fit(known)
    assert betti.grids_[0][0].max() < 10
    assert np.array_equal(
        betti.transform(other),
        representations.BettiCurve(predefined_grid=betti.grids_[0][0]).fit_transform(list(other[0])),
    )
    theirs = representations.PersistenceImage(0.7, resolution=[10, 10]).fit(diagrams[:2]).transform(list(other[0]))
    assert image.transform(other) == pytest.approx(theirs, abs=1e-5)
    assert len(set(rips_sets("paper"))) == 4 * (9 + 3 * 4)


@given(st.integers(0, 1000))
def test_peaks_and_bands_keep_the_persistence_that_gudhi_finds(seed):
    axis, row = 2.0 * np.arange(64), np.random.default_rng(seed).normal(size=64)
    walled = np.concatenate([[99], row, [98]])
    lifespans = np.diff(cubical_diagrams(-walled[None])[0]).ravel()
    inner = persistence_at_peaks(row)
    assert np.sort(inner[inner > 0]) == pytest.approx(np.sort(lifespans)[:-1])
    bars, centres = band_persistence(axis, row[None])
    assert (bars[0, -1], centres[-1]) == (pytest.approx(np.ptp(smooth_rows(axis, row))), 63)


def test_copies_are_learnt_from_only_with_their_originals():
    values, training = np.arange(12.0)[:, None], np.array([True, True, False, True])
    lesson = Lesson.within(values, np.array([0, 1, 0, 1]), training)
    assert lesson.plain[0].ravel().tolist() == [0, 1, 3, 4, 5, 7, 8, 9, 11]
    assert lesson.plain[1].tolist() == [[2]]
    assert lesson.targets.tolist() == [0, 1, 1] * 3


def test_clinical_scores_by_hand():
    rows = {"group": list("aaabbcc"), "label": list("nnnttnt"), "predicted": list("nnttntt")}
    predictions = pd.DataFrame(rows).assign(features="x", classifier="y", fold=1)
    (row,) = clinical_table(predictions, "n", 0).to_dict("records")
    assert (row["sensitivity"], row["specificity"], row["subject_accuracy"]) == pytest.approx((2 / 3, 0.5, 2.5 / 4))
    theirs = precision_recall_fscore_support(rows["label"], rows["predicted"], average=None)
    assert label_table(predictions)[["precision", "sensitivity", "f1", "samples"]].T.to_numpy() == pytest.approx(
        np.array(theirs)
    )


def test_many_small_clusters_earn_nothing():
    labels = np.array(list("aabb"))
    assert [matched_accuracy(labels, np.array(own)) for own in ([1, 1, 0, 0], [0, 1, 2, 3], [-1] * 4)] == [1, 0.5, 0]


@pytest.fixture(scope="module")
def study_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    with chdir(directory):
        demo = yaml.safe_load((ROOT / "config" / "spectra.yaml").read_text())
        assert {f"table_{number}" for number in range(1, 18)} <= set(demo["paper"]["spectra"])
        shown = [
            "table_7",
            "table_8",
            "table_11",
            "table_14",
            "table_17",
            "figure_2",
            "figure_3",
            "figure_6",
            "figure_7",
        ]
        settings = {"simulate": {"subjects": 8, "spectra": 5}, "features": ["band_persistence", "spectrum"]}
        config = {
            "spectra": demo["spectra"] | settings,
            "paper": {"spectra": {name: demo["paper"]["spectra"][name] for name in shown}},
        }
        snakemake(config=config)
    return directory


def test_the_study_separates_the_classes_and_its_model_grades_new_spectra(study_directory, monkeypatch):
    monkeypatch.chdir(study_directory)
    scores = read_result("results/tables/spectra.csv").set_index(["features", "classifier"])
    assert scores.loc[("selected", "selected"), "balanced_accuracy"] > 0.7
    assert set(scores["negative"]) == {"benign"}
    predictions = read_result("results/tables/spectra_predictions.csv")
    assert (predictions.groupby("group")["fold"].nunique() == 1).all()
    assert predictions["group"].nunique() == 8
    assert len(read_result("results/tables/exclusions.csv")) == 2
    per_fold, single = (read_result(f"results/paper/spectra/table_{number}.csv") for number in (7, 8))
    assert set(per_fold["reading"]) == {"optimistic"}
    assert per_fold["h0"].iloc[-2] >= single["accuracy"][0]

    new = simulate_spectra(4, 3, seed=5).iloc[4:12].drop(columns="subject")
    new.iloc[0, 2:] = new.iloc[0, :1:-1].to_numpy()  # no tissue looks like this
    new.to_csv("new.csv", index=False)
    applied = {"results": "again", "spectra": {"table": "new.csv", "model": "results/models/spectra"}}
    with pytest.raises(UserError, match="is one of spectra"):
        StudyModel.read("results/models/spectra", "phases")
    assert "learnt from simulated data" in snakemake("-n", config=applied, succeeds=False)
    card = Path("results/models/spectra/card.json")
    card.write_text(card.read_text().replace('"simulated"', '"real"'))
    snakemake("spectra", config=applied)
    calls = read_result("again/tables/spectra_calls.csv")
    assert calls["predicted"][0] == ""
    assert (calls["predicted"][2:] == "malignant").all()
    assert np.allclose(calls["p_benign"] + calls["p_malignant"], 1)


def test_the_report_renders_in_a_browser(study_directory):
    page = in_browser(study_directory / "results/report.html")
    assert (page["pictures"], page["broken"], page["outside"]) == (7, 0, 0)
    assert page["width"] <= page["window"]
    assert "no diagnostic device" in page["text"]
    assert "These data are simulated" in page["text"]


def test_only_the_region_of_a_band_decides():
    axis, labels = np.arange(900.0, 1200, 2), np.arange(60) % 2
    rows = np.random.default_rng(0).normal(0, 0.05, (60, 150)) + np.outer(labels, np.exp(-(((axis - 1025) / 3) ** 2)))
    about = pd.DataFrame({"label": labels.astype(str), "subject": np.arange(60).astype(str)})
    scores = deciding_bands(Spectra(axis, rows[None], about), 0).set_index("start")["balanced_accuracy"]
    assert scores[1000] == 1
    assert scores.drop(1000).max() < 0.7


@pytest.mark.parametrize(
    ("classes", "negative"),
    [(["non-tumour", "tumour"], "non-tumour"), (["non-small cell", "small cell"], ""), (["normal", "x"], "normal")],
)
def test_only_a_class_without_disease_is_taken_for_negative(classes, negative):
    assert negative_class(pd.Series(classes), {}) == negative
