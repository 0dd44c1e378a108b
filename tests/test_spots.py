from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from helpers import DATA, in_browser, incell, needs_data, plan_of, save, scene, snakemake
from plain_spots import plain_objects
from topoplate.config import checked
from topoplate.errors import UserError
from topoplate.planning.spots import plan_spots
from topoplate.results import read_result
from topoplate.simulate.spots import simulate_spots
from topoplate.spots.arrangement import Cloud, SpecificSpots, classify_images
from topoplate.spots.detection import Detector, label_objects, respond
from topoplate.spots.detection_scores import detection_counts
from topoplate.spots.labelling import labelled, model_notes
from topoplate.spots.nuclei import owners
from topoplate.spots.objects import measure_objects
from topoplate.spots.plausibility import LabelModel, joined
from topoplate.spots.search import search


def labels_of(image, excluded=None, **settings):
    return label_objects(respond(image, detector := Detector(**settings), excluded), detector)


def objects_of(image, **settings):
    return measure_objects(labels_of(image, **settings), respond(image, Detector(**settings)))


def small(seed=0, bright=4, dim=10):
    return np.round(1000 * simulate_spots(bright, dim, 4, 24, seed, 160)[0]).astype(np.uint16)


def settings(**given):
    return checked({"spots": {"reference": "a", "features": ["peak", "dome"]} | given})["spots"]


@pytest.mark.parametrize(("before", "after", "recall"), [(3, 3, 2), (0, 1.5, 1.5), (2, 0, 1.5)])
def test_objects_are_those_of_plain_scipy(before, after, recall):
    ours, theirs = (
        objects_of(small(), blur_before=before, blur_after=after, recall=recall),
        plain_objects(small(), before, after, recall),
    )
    ours, theirs = (own.round({"x": 6}).sort_values(["x", "y"])[list(theirs)].to_numpy(float) for own in (ours, theirs))
    assert len(ours) >= 3
    assert ours == pytest.approx(theirs, rel=0.025, abs=1e-3)


@given(st.integers(0, 100), st.sampled_from([1e-6, 0.37, 16]), st.sampled_from([0, -3.5, 32768]))
def test_gain_and_offset_change_nothing(seed, gain, offset):
    pd.testing.assert_frame_equal(
        objects_of(small(seed)), objects_of(gain * small(seed).astype(float) + offset), rtol=1e-3
    )


@given(st.integers(0, 100), st.floats(1, 4), st.floats(0, 2))
def test_more_recall_only_adds(seed, recall, more):
    assert ((labels_of(small(seed), recall=recall + more) > 0) >= (labels_of(small(seed), recall=recall) > 0)).all()


@given(st.integers(0, 1000), st.sampled_from([(5, 5), (9, 300), (64, 64), (256, 256)]))
def test_blank_constant_and_saturated_images_have_no_objects(seed, shape):
    noise = np.random.default_rng(seed).poisson(100, shape).astype(np.uint16)
    for image in (noise, 0 * noise, 0 * noise + 4095, noise.clip(max=95), np.indices(shape)[0]):
        assert objects_of(image, peak_fence=bool(seed % 2)).empty


@pytest.mark.parametrize(("case", "least"), [((20, 50, 4, 32), 0.98), ((20, 50, 4, 64), 0.93), ((1, 50, 6, 32), 0.97)])
def test_the_simulation_is_detected(case, least):
    counts = pd.DataFrame(
        detection_counts(labels_of(i), truth) for i, truth in (simulate_spots(*case, s) for s in range(5))
    ).sum()
    assert counts["found"] / counts["spots"] >= least
    assert counts["real"] / counts["objects"] >= least


def test_filters_and_the_exclusion_mask():
    image, left = small(), np.indices((160, 160))[1] < 80
    assert labels_of(image)[left].any()
    assert not labels_of(image, left)[left].any()
    assert labels_of(image, left).any()
    everything = labels_of(image, recall=4).max()
    for option in ({"min_side": 5}, {"peak_fence": True}, {"above_mean": True}):
        assert 4 <= labels_of(image, recall=4, **option).max() < everything


def test_plausibility_is_cantellis_bound_on_the_mahalanobis_distance():
    random = np.random.default_rng(0)
    known, new = (random.normal(size=(count, 3)) @ [[50, 3, 0], [0, 1, 0], [9, 0, 0.5]] for count in (400, 50))
    own, theirs = (
        cdist(rows, [known.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(np.cov(known.T)))[:, 0]
        for rows in (known, new)
    )
    z, model = (theirs - own.mean()) / own.std(ddof=1), LabelModel.fit(known)
    assert model.plausibility(new) == pytest.approx(1 / (1 + z.clip(0) ** 2))
    assert model.plausibility(new, two_sided=True) == pytest.approx(1 / (1 + z**2))
    assert model.plausibility(known.mean(axis=0)[None], two_sided=True) == pytest.approx(0.15, abs=0.02)


def test_a_singular_covariance_still_tells_alike_from_unlike():
    for known in (np.ones((20, 2)), np.arange(20.0)[:, None] * [1, 2]):
        assert LabelModel.fit(known).plausibility(np.array([known[9], [5, 50]])) == pytest.approx([1, 0], abs=1e-3)


def test_dempsters_rule():
    plausibility, conflict = joined(np.array([[0.1, 0.5, 0.3, np.nan, 1], [0.2, 0.5, np.nan, np.nan, 0]]))
    assert 1 - plausibility == pytest.approx([0.972973, 0.5, 0.7, np.nan, 0], abs=1e-6, nan_ok=True)
    assert conflict == pytest.approx([0.26, 0.5, 0, np.nan, 1], nan_ok=True)


def scattered(domes, count=60, seed=0):
    """An image of objects for each label and mean dome."""
    random = np.random.default_rng(seed)
    tables = (
        pd.DataFrame({"peak": random.normal(size=count), "dome": random.normal(dome, 1, count)}).assign(
            label=label,
            image=f"i{number}",
            group=f"i{number}",
            batch="",
            x=random.random(count),
            y=random.random(count),
        )
        for number, (label, dome) in enumerate(domes)
    )
    return pd.concat(tables, ignore_index=True)


def test_an_image_is_scored_by_models_that_never_saw_it():
    objects = scattered([("a", 0), ("a", 0), ("a", 12), ("b", 0)])
    scored = labelled(objects, objects, settings(), ["a", "b"])
    assert scored.groupby("image")["specific"].mean()["i2"] == 1
    assert list(model_notes(objects, scored, ["a", "b"])) == [
        '"b" has objects in only one image of a batch, which is scored by a model fitted on it.'
    ]


def test_verdicts_with_nests_noise_and_too_few_objects():
    known = scattered([("a", 0), ("b", 20), ("c", 23), ("dust", -20)], 500)
    new = pd.DataFrame({"peak": 0.0, "dome": [0, 18, 21.5, -20, 90], "image": "new", "group": "new"})
    scored = labelled(known, new, settings(nested={"ill": ["b", "c"]}, noise="dust"), ["a", "b", "c", "dust"])
    assert scored["verdict"].tolist() == ["unique", "unique", "unique", "noise", "none"]
    assert scored["unique_to"].tolist() == ["a", "b", "ill", "", ""]
    assert scored["specific"].tolist() == [0, 1, 1, 0, 1]
    assert scored["belief_a"][0] > 0.99
    assert scored["ignorance"][2] > 0.4
    assert scored["ignorance"][4] < -0.99
    few = labelled(known[495:], new, settings(), ["a", "b"])
    assert set(few["verdict"]) == {"unknown"}
    assert '"a" has 5 objects' in next(model_notes(known[495:], few, ["a"]))


def test_labels_that_mean_nothing_are_classified_at_chance():
    objects = scattered([("ab"[number % 2], number // 2 % 5) for number in range(30)], 12)
    images = objects.drop_duplicates("image").assign(path="")
    predictions = classify_images(objects, images, settings(), seed=0).query("features == 'selected'")
    assert (predictions["label"] == predictions["predicted"]).mean() < 0.7


def test_spots_go_to_their_nucleus_or_the_nearest():
    spots = pd.DataFrame({"x": [31.0, 90, 125], "y": [28.0, 55, 125]})
    spots, nuclei = owners(spots, scene(), None)
    assert nuclei.set_index("nucleus").loc[spots["nucleus"][:2], "x"].tolist() == pytest.approx([30, 90], abs=1)
    assert spots["in_nucleus"].tolist() == [True, False, False]
    assert spots["nucleus"][2] == 0
    assert owners(spots, np.zeros((128, 128), np.uint16), None)[0]["nucleus"].tolist() == [0, 0, 0]


@needs_data
def test_granules_are_marked_in_treated_cells_and_little_in_the_control():
    paths = {name: DATA / "spots" / "stress_granules" / f"MAX_{name}_rep1.tif" for name in ("control", "arsenite")}
    objects = pd.concat(
        [objects_of(tifffile.imread(path)[1]).assign(label=name, image=name, batch="") for name, path in paths.items()],
        ignore_index=True,
    )
    scored = labelled(objects, objects, settings(reference="control", features="dome"), list(paths)).groupby("label")
    assert scored["specific"].mean()["control"] < 0.03
    assert scored.get_group("arsenite").nlargest(15, "dome")["specific"].all()


def test_a_channel_of_the_plates():
    for well in ("A01", "A02"):
        save(f"plates/p/{incell(well)}", scene(shape=(160, 160)))
        save(f"plates/p/{incell(well, 1, 'Cy5 - Cy5')}", small())
    Path("map.csv").write_text("well,condition\nA01,a\nA02,b\n")
    plan = plan_of(plates={"layout": "map.csv"}, spots={"channel": "Cy5 - Cy5", "reference": "a"})
    study = plan_spots(plan.config, plan)
    images = search(study.parts["p1"]["pictures"], study.settings, Path("masks"), [])["images"]
    assert images[["well", "label", "group", "nuclei"]].to_numpy().tolist() == [
        ["A01", "a", "p/A01", 3],
        ["A02", "b", "p/A02", 3],
    ]
    assert np.array_equal(tifffile.imread("masks/p_A01_f1.tif"), labels_of(small()))


@pytest.fixture(scope="module")
def study_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    with chdir(directory):
        rows = [("=x/gone.tif", "a", "mon", "A09")]
        for number in range(9):
            image = small(number, 0 if number % 2 else 8, 16) * (number < 8)
            save(
                path := f"{number % 3}/im {number // 3}.tif",
                np.array([scene(shape=(160, 160)), image]),
                photometric="minisblack",
            )
            rows.append((path, "ba"[number % 2], ("mon", "tue")[number // 4 % 2], f"A0{number}"))
        pd.DataFrame(rows, columns=["path", "condition", "day", "well"]).assign(index=1).to_csv(
            "images.csv", index=False
        )
        snakemake(config={"spots": {"images": "images.csv", "reference": "a", "batch": "day", "nuclei_index": 0}})
    return directory


def test_the_study_counts_every_object_and_its_model_labels_new_images(study_directory, monkeypatch):
    monkeypatch.chdir(study_directory)
    spots, wells = read_result("results/tables/spots.csv"), read_result("results/tables/spots_wells.csv")
    assert {"path", "label", "x", "y", "area", "plausibility_a", "plausibility_b", "conflict"} <= set(spots)
    assert wells["objects"].sum() == len(spots)
    assert wells["objects"].iloc[-1] == 0
    assert (wells["nuclei"] == 3).all()
    assert (
        len(read_result("results/tables/spots_nuclei.csv")) == 27 == 3 * len(list(Path("results/masks").rglob("*.tif")))
    )
    assert read_result("results/tables/exclusions.csv")["reason"].tolist() == ["missing: there is no such file"]
    Path("new.csv").write_text("path,index\n0/im 0.tif,1\n")
    snakemake("spots", config={"results": "again", "spots": {"images": "new.csv", "models": "results/models/spots"}})
    again = read_result("again/tables/spots.csv")
    assert np.allclose(again["plausibility_a"], spots["plausibility_a"][: len(again)])
    assert again["specific"].any()


def test_the_report_renders_in_a_browser(study_directory):
    page = in_browser(study_directory / "results/report.html")
    assert (page["pictures"], page["broken"]) == (3, 0)
    assert page["width"] <= page["window"]


def test_a_masked_artefact_changes_nothing_beside_it():
    image, excluded = np.round(1000 * simulate_spots(10, 40, 4, 24, 0)[0]), np.indices((512, 512))[0] < 160
    clean, masked = labels_of(image)[170:], labels_of(np.where(excluded, 65535, image), excluded)
    assert len(np.unique(masked[170:])) == pytest.approx(len(np.unique(clean)), abs=1)
    assert not masked[:160].any()
    assert not labels_of(image, np.ones_like(excluded)).any()


def test_more_of_the_same_spots_are_not_specific():
    def field(count, seed):
        random, image = np.random.default_rng(seed), np.zeros((512, 512))
        places = random.choice(15**2, count, replace=False)
        image[32 * (1 + places // 15), 32 * (1 + places % 15)] = random.uniform(3000, 6000, count)
        return objects_of(random.poisson(100 + gaussian_filter(image, 2.5)))

    fields = [("a", 30), ("a", 30), ("a", 30), ("b", 150)]
    tables = (
        field(count, n).assign(label=label, image=n, group=n, batch="") for n, (label, count) in enumerate(fields)
    )
    objects = pd.concat(tables, ignore_index=True)
    assert labelled(objects, objects, settings(), ["a", "b"]).query("label == 'b'")["specific"].mean() < 0.1


def test_the_classifier_calls_specific_what_the_table_does():
    known = scattered([("a", 0), ("b", 20), ("dust", -20)], 200)
    new, given = scattered([("b", dome) for dome in (0, 20, -20)], 50, seed=1), settings(noise="dust")
    expected = labelled(known.drop(columns=["image", "group"]), new, given, ["a", "b", "dust"])

    def clouds(objects):
        rows = objects.groupby("image")
        parts = (
            (own[["x", "y"]].to_numpy(), own[given["features"]].to_numpy(), own["label"].max(), "") for _, own in rows
        )
        return np.fromiter((Cloud(*own) for own in parts), object)

    noise = known.query("label == 'dust'")[["label", "batch", *given["features"]]]
    counts = SpecificSpots(given, noise, False).fit(clouds(known.query("label != 'dust'"))).transform(clouds(new))
    assert np.expm1(counts.ravel()) == pytest.approx(expected.groupby("image")["specific"].sum())
    assert np.expm1(counts[1]) == pytest.approx(50)
    assert np.expm1(counts[2]) < 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [(["a,1", "b,"], "the mouse is blank"), (["a,1", *(f"l{n},1" for n in range(100))], "the limit is 100")],
)
def test_sheets_that_cannot_be_judged_are_refused(rows, message):
    Path("s.csv").write_text("path,condition,mouse\n" + "\n".join(f"{n}.tif,{row}" for n, row in enumerate(rows)))
    with pytest.raises(UserError, match=message):
        plan_spots(checked({"spots": {"images": "s.csv", "reference": "a", "group_by": "mouse"}}), None)
