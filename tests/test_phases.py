from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
import yaml

from helpers import DATA, in_browser, needs_data, plan_of, save, snakemake, touch
from topoplate.config import checked
from topoplate.errors import UserError
from topoplate.locations import ROOT
from topoplate.phases.benchmark import LATE, trial_of
from topoplate.phases.crops import Nucleus, crop_at
from topoplate.phases.descriptors import DESCRIPTORS, describe
from topoplate.phases.examples import gather_examples
from topoplate.phases.hog import compute_hog
from topoplate.phases.labels import cycle_of
from topoplate.phases.movie_list import list_movies
from topoplate.phases.paper_descriptors import gist, sift
from topoplate.phases.smoothing import check_smoothing, smoothed_phases
from topoplate.phases.timing import duration_table, episodes, is_mitotic, mitotic_index
from topoplate.phases.tracked import check_scale, read_movies, resting_diameter, track_movies
from topoplate.phases.tracking import with_tracks
from topoplate.planning.phases import movies_of_plates
from topoplate.results import read_result
from topoplate.simulate.movies import PHASES, USUAL_FRAMES, simulate_movie
from topoplate.stores import write_store

MOVIE, TRUTH = simulate_movie("control", 8, 140, [0])


def settings(**given):
    return checked({"phases": given})["phases"]


def tracked(movies, excluded=None):
    write_store("tracks.h5", track_movies(movies, None, [] if excluded is None else excluded))
    return [nuclei.drop(columns=["movie", "condition"]) for _, nuclei in read_movies(["tracks.h5"])]


def test_a_movie_in_any_form_gives_the_same_tracks():
    tifffile.imwrite("stack.tif", MOVIE, imagej=True, metadata={"axes": "ZYX"})
    tifffile.imwrite("colours.ome.tif", np.stack([MOVIE[::-1], MOVIE]), metadata={"axes": "CTYX"})
    for number, frame in enumerate(MOVIE):
        tifffile.imwrite("appended.tif", frame, append=True)
        save(f"frames/run 3 t{5 * number + 5}.tif", frame)
        save(f"plates/p/TimePoint_{number + 1}/p_A01_s1_w1.tif", frame)
    (clean,) = tracked(list_movies(settings(movies="stack.tif")))
    assert len(clean) == len(TRUTH)
    assert clean["lineage"].max() == 4
    for given in ({"movies": "colours.ome.tif", "index": 1}, {"movies": "appended.tif"}, {"movies": "frames"}):
        pd.testing.assert_frame_equal(*tracked(list_movies(settings(**given))), clean)
    pd.testing.assert_frame_equal(*tracked(movies_of_plates(plan_of(plates={"channels": {"nuclei": "w1"}}), {})), clean)


def test_a_lost_or_bad_frame_is_bridged_and_a_bad_movie_is_named():
    for number, frame in enumerate(MOVIE):
        save(f"m/a/t{number}.tif", frame)
        save(f"m/b/t{number}.tif", 0 * frame)
    Path("m/a/t2.tif").unlink()
    Path("m/a/t5.tif").write_bytes(b"")
    (nuclei,) = tracked(list_movies(settings(movies="m")), excluded := [])
    assert sorted(set(nuclei["frame"])) == [0, 1, 3, 4, 6, 7]
    assert nuclei["lineage"].max() == 4
    assert "empty" in excluded[0][1]
    assert {reason for _, reason in excluded[1:]} == {"no nuclei were found in it"}
    save("m/a/t1_other.tif")
    with pytest.raises(UserError, match="not one numbered series"):
        list_movies(settings(movies="m"))


@needs_data
def test_the_embryos_four_nuclei_are_followed_through_its_granular_cytoplasm():
    (nuclei,) = tracked(list_movies(settings(movies=str(DATA / "phases" / "embryo_movie.tif"))))
    assert nuclei.groupby("track").size().tolist() == [21] * 4


def test_a_division_makes_two_tracks_and_a_brief_fragment_none():
    rows = [(frame, 50 + side * (12 + frame), 50) for frame in range(4, 9) for side in (-1, 1)]
    rows += [(frame, 50, 50) for frame in range(4)] + [(frame, 150, 50) for frame in range(9)] + [(2, 160, 50)]
    nuclei = with_tracks(
        pd.DataFrame(sorted(rows), columns=["frame", "x", "y"]).assign(area=1, at_edge=False), diameter=20
    )
    tracks = nuclei.groupby("track").agg(frames=("frame", "size"), parent=("parent", "first"))
    assert sorted(tracks.itertuples(index=False)) == [(1, 0), (4, 0), (5, 1), (5, 1), (9, 0)]


def lineage(letters, previous=None, frames=None):
    names = [next(name for name in PHASES if name[0] == letter) for letter in letters]
    previous, frames = previous or range(-1, len(names) - 1), frames or range(len(names))
    about = {"movie": "m", "condition": "c", "track": 1, "at_edge": False}
    return pd.DataFrame({"phase": names, "previous": previous, "frame": frames} | about)


@pytest.mark.parametrize(("seen", "smoothed"), [("iiimiii", "iiiiiii"), ("iipppmmpmmaaii", "iipppmmmmmaaii")])
def test_smoothing_keeps_the_biological_order(seen, smoothed):
    nuclei = lineage(seen)
    shares = pd.DataFrame({name: np.where(nuclei["phase"] == name, 0.91, 0.03) for name in sorted(PHASES)})
    assert "".join(name[0] for name in smoothed_phases(shares, nuclei, list(PHASES))) == smoothed


def test_durations_cross_divisions_and_allow_for_arrest():
    nuclei = lineage("ipmmaaaiai", [-1, 0, 1, 2, 3, 4, 4, 5, 6, 8], [0, 1, 2, 3, 4, 5, 5, 6, 6, 7])
    found = episodes(nuclei).query("finished")
    assert dict(zip(found["phase"], found["frames"], strict=True)) == {"prophase": 1, "metaphase": 2, "anaphase": 2.5}
    assert mitotic_index(nuclei, list(PHASES))["mitotic_index"].tolist() == [0, 1, 1, 1, 1, 1, 0.5, 0]
    arrested = pd.concat(episodes(lineage(own)) for own in ("pmma", "pmmmmmm", "pmmmmmmmma"))
    assert duration_table(arrested, ["metaphase"], 5)["median_minutes"].tolist() == [40]  # and not 25, of the finished


def test_the_cycle_is_known_from_usual_names():
    assert cycle_of(["Apo", "earlyana", "inter", "meta", "pro", "prometa"], None) == [
        "inter",
        "pro",
        "prometa",
        "meta",
        "earlyana",
    ]
    assert cycle_of(["?", "anaphase", "interphase", "metaphase"], None)[0] == "interphase"
    with pytest.raises(UserError, match="must give the order"):
        cycle_of(["1", "2", "3"], None)


def test_descriptors_ignore_gain_and_are_finite_on_anything():
    image, (x, y) = MOVIE[0].astype(np.float32), TRUTH.loc[0, ["x", "y"]]
    crop = crop_at(image, x, y, 37)
    assert np.abs(crop_at(16 * image + 500, x, y, 37) - crop.astype(int)).max() <= 1
    odd = np.array([crop, np.rot90(crop), 0 * crop, 0 * crop + 255, np.eye(64, dtype=np.uint8) * 255])
    assert all(np.isfinite(describe(odd, name)).all() for name in DESCRIPTORS)
    assert describe(odd, "pixels_54").shape == (5, 54)
    assert set(settings()["descriptors"]) == set(DESCRIPTORS)
    assert np.allclose(*describe(odd[:2], "chromatin_topology"), atol=0.02)


def test_hog_has_the_values_of_opencv_4():
    rows, columns = np.mgrid[:64, :64]
    image = ((3 * rows**2 + 5 * rows * columns + 7 * columns) // 64 % 256).astype(np.uint8)
    descriptor = compute_hog(image)
    assert descriptor.shape == (324,)
    expected = [0.00017, 0.0, 0.04827, 0.0, 0.17261, 0.0, 0.38373, 0.0]  # from OpenCV 4.13
    assert descriptor[::41] == pytest.approx(expected, abs=1e-5)
    horizontal_stripes = (rows // 4 % 2 * 255).astype(np.uint8)
    assert set(compute_hog(horizontal_stripes).reshape(-1, 9).argmax(axis=1)) == {4}  # gradients at 90 degrees


def test_sift_finds_the_direction_of_a_gradient():
    def find_strongest_bin(pixels):
        descriptor = sift(SimpleNamespace(aligned=pixels.astype(np.float32)))
        return descriptor.reshape(-1, 8).sum(axis=0).argmax()  # 8 bins of 45 degrees, counter-clockwise

    ramp = np.tile(np.linspace(0, 1.5, 64), (64, 1))
    assert [find_strongest_bin(np.rot90(ramp, turn_count)) for turn_count in range(4)] == [0, 2, 4, 6]


def test_gist_finds_the_direction_and_scale_of_stripes():
    nucleus = Nucleus(np.zeros((64, 64), np.uint8))
    nucleus.aligned = np.float32(np.cos(2 * np.pi * 5 / 64 * np.mgrid[:64, :64][0]))
    assert divmod(gist(nucleus).reshape(32, -1).mean(axis=1).argmax(), 8) == (1, 4)


def test_crops_need_groups_unless_split_by_time():
    for number, row in TRUTH.iterrows():
        cv2.imwrite(
            f"{number}.png", cv2.getRectSubPix(np.float32(MOVIE[row.frame]), (36, 36), (row.x, row.y)).astype(np.uint16)
        )
    sheet = TRUTH.assign(path=[f"{number}.png" for number in TRUTH.index], phase=["a", "b"] * (len(TRUTH) // 2))
    sheet.to_csv("crops.csv")
    with pytest.raises(UserError, match="group_by must name"):
        gather_examples(settings(crops="crops.csv"), [], [], [])
    rows = gather_examples(by_time := settings(crops="crops.csv", split="time"), [], [], []).rows
    trial = trial_of(rows, by_time, 0)
    assert set(rows["frame"][trial.fold_names[trial.fold_of] == LATE]) == {5, 6, 7}


def test_labels_that_miss_their_nuclei_are_refused():
    tifffile.imwrite("m.tif", MOVIE, photometric="minisblack")
    tracked(list_movies(given := settings(movies="m.tif", labels="labels.csv")))
    for changed, message in (
        ({"x": TRUTH["x"] / 4}, "lie on no nucleus"),
        ({"frame": TRUTH["frame"] + 1}, "first_frame"),
    ):
        TRUTH.assign(**changed).to_csv("labels.csv")
        with pytest.raises(UserError, match=message):
            gather_examples(given, ["m"], ["tracks.h5"], [])


@pytest.fixture(scope="module")
def study_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    with chdir(directory):
        demo = yaml.safe_load((ROOT / "config" / "phases.yaml").read_text())
        quick = {
            "simulate": {"movies": 2},
            "descriptors": ["chromatin", "pixels_54"],
            "folds": 4,
            "dictionary": {"side": 5},
        }
        snakemake(config={"phases": demo["phases"] | quick, "paper": demo["paper"]})
    return directory


def test_the_study_finds_the_arrest_and_its_model_labels_new_movies(study_directory, monkeypatch):
    monkeypatch.chdir(study_directory)
    assert (read_result("results/tables/phases_tracking.csv")[["precision", "recall"]] > 0.9).all(axis=None)
    minutes = read_result("results/tables/phases_durations.csv").set_index(["phase", "condition"])["median_minutes"]
    assert minutes["metaphase", "arrest"] > 2 * minutes["metaphase", "control"]
    predictions = read_result("results/tables/phases_predictions.csv")
    assert (predictions.groupby("group")["fold"].nunique() == 1).all()
    assert read_result("results/paper/phases/table_1.csv")["published"].tolist()[:4] == [7.21, 12.02, 9.71, 7.93]
    applied = {"simulate": {"movies": 2, "size": 140}, "model": "results/models/phases"}
    snakemake("phases", config={"results": "again", "seed": 3, "phases": applied})
    assert read_result("again/tables/phases_tracking.csv").set_index("name")["recall"]["phase"] > 0.9


def test_the_report_renders_in_a_browser(study_directory):
    page = in_browser(study_directory / "results/report.html")
    assert (page["pictures"], page["broken"]) == (9, 0)
    assert page["width"] <= page["window"]


def test_an_arrest_does_not_shrink_the_resting_nucleus(monkeypatch):
    monkeypatch.setitem(USUAL_FRAMES, "held", (3, 2, 99, 4))
    tifffile.imwrite("held.tif", simulate_movie("held", 14, 200, [0])[0][8:], photometric="minisblack")
    tifffile.imwrite("control.tif", MOVIE, photometric="minisblack")
    control, held = list_movies(settings(movies="."))
    assert resting_diameter([control, held]) == pytest.approx(24, abs=2)
    with pytest.raises(UserError, match="held in mitosis"):
        check_scale(resting_diameter([held]), 24)


def test_drift_and_the_padding_of_its_correction_make_no_divisions():
    still = simulate_movie("control", 1, 320, [1])[0][0]
    drifting = np.array([still[60:260, 11 * frame : 200 + 11 * frame] for frame in range(10)])
    tifffile.imwrite("drifting.tif", drifting)
    tifffile.imwrite("padded.tif", np.pad([still] * 6, ((0, 0), (12, 0), (0, 12))), photometric="minisblack")
    drifted, padded = tracked(list_movies(settings(movies=".")))
    assert not drifted["parent"].any()
    assert padded.groupby("track").size().tolist() == [6] * 25


@pytest.mark.parametrize(
    ("labels", "order", "mitotic"),
    [
        ("AIMP", None, "PMA"),
        (["G1", "G2", "S", "mitosis"], None, ["mitosis"]),
        ([], ["G1", "late S", "G2/M"], ["G2/M"]),
    ],
)
def test_what_counts_as_mitosis(labels, order, mitotic):
    cycle = pd.Series(cycle_of(list(labels or order), order))
    assert list(cycle[is_mitotic(cycle, list(cycle))]) == list(mitotic)


def test_frames_named_by_the_clock_are_refused():
    touch(*(f"m/pos1_{hour:02d}{minute}0.tif" for hour in (9, 10) for minute in range(6)))
    with pytest.raises(UserError, match="clock times"):
        list_movies(settings(movies="m"))


def test_smoothing_that_overrules_most_calls_is_refused():
    nuclei = pd.DataFrame(
        {"at_edge": False, "phase": "rest", "phase_alone": ["rest", "rest", "split", "split", "split"]}
    )
    check_smoothing(nuclei[:4], ["rest", "split"])
    with pytest.raises(UserError, match="60% of the nuclei"):
        check_smoothing(nuclei, ["rest", "split"])
