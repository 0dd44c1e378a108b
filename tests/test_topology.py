from functools import reduce

import gudhi
import numpy as np
import pandas as pd
import pytest
from gudhi.representations import Landscape, Silhouette
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from topoplate.plates.pixels import cover
from topoplate.stores import Record, write_store
from topoplate.topology import feature_files
from topoplate.topology.clouds import resize_cloud
from topoplate.topology.curves import landscapes, silhouette
from topoplate.topology.diagrams import alpha_diagrams, cubical_diagrams
from topoplate.topology.feature_sets import COLUMNS, field_vectors
from topoplate.topology.filtrations import field_diagrams
from topoplate.topology.signatures import signature, with_time
from topoplate.topology.statistics import NAMES, barcode_statistics
from topoplate.truth.measures import measure_nuclei

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def test_three_points():
    h0, h1 = alpha_diagrams(np.array([(0, 0), (1, 2), (3, 0)]))
    assert np.sort(h0**2, axis=0) == pytest.approx(np.array([(0, 1.25), (0, 2)]))
    assert h1**2 == pytest.approx(np.array([(2.25, 2.5)]))


def test_an_annulus_has_one_loop():
    points = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    loops = alpha_diagrams(points[(np.hypot(*points.T) > 0.5) & (np.hypot(*points.T) < 1)])[1] ** 2
    assert loops[np.diff(loops)[:, 0] > 0.02][:, 1] == pytest.approx([0.25], abs=0.01)


@given(randoms)
def test_pieces_merge_along_the_minimum_spanning_tree(random):
    points = random.random((30, 2))
    edges = minimum_spanning_tree(cdist(points, points)).data
    assert np.sort(alpha_diagrams(points)[0][:, 1]) == pytest.approx(np.sort(edges) / 2)


@given(randoms)
def test_stability(random):
    points, shift = random.random((40, 2)), random.uniform(-0.01, 0.01, (40, 2))
    for before, after in zip(alpha_diagrams(points), alpha_diagrams(points + shift), strict=True):
        assert gudhi.bottleneck_distance(before, after) <= np.hypot(*shift.T).max() + 1e-6
    image, noise = random.random((12, 12)), random.uniform(-0.05, 0.05, (12, 12))
    for before, after in zip(cubical_diagrams(image), cubical_diagrams(image + noise), strict=True):
        assert gudhi.bottleneck_distance(before, after) <= np.abs(noise).max() + 1e-6


@given(randoms)
def test_cubical_bars_count_pieces_and_holes(random):
    image = random.random((14, 14))
    pieces, holes = (np.count_nonzero((bars[:, 0] <= 0.5) & (bars[:, 1] > 0.5)) for bars in cubical_diagrams(image))
    assert pieces + 1 == ndimage.label(image <= 0.5, np.ones((3, 3)))[1]
    assert holes + 1 == ndimage.label(np.pad(image > 0.5, 1, constant_values=True))[1]


@given(randoms)
def test_curves_are_gudhis_without_its_root_of_two(random):
    bars, grid = np.sort(random.random((random.integers(6, 40), 2))), np.linspace(0, 1, 200)
    options = {"resolution": 200, "sample_range": [0, 1], "keep_endpoints": True}
    assert silhouette(bars, grid) * 2**0.5 == pytest.approx(Silhouette(**options)(bars), abs=1e-9)
    assert landscapes(bars, grid, 5).ravel() * 2**0.5 == pytest.approx(Landscape(5, **options)(bars), abs=1e-9)


def test_landscapes_of_very_many_bars():
    bars = np.column_stack([np.full(10_000, 0.5), np.arange(10_000) + 1.0])[::-1]
    for birth in (0.5, 0):
        bars[:, 0] = birth
        assert landscapes(bars, np.array([9000.0]), 3).ravel().tolist() == [1000, 999, 998]


def slow_signature(path):
    """The product of the segments' exponentials in the tensor algebra."""

    def product(a, b):
        return [sum(np.multiply.outer(a[i], b[level - i]) for i in range(level + 1)) for level in range(4)]

    outer = np.multiply.outer
    segments = [[np.array(1.0), d, outer(d, d) / 2, outer(outer(d, d), d) / 6] for d in np.diff(path, axis=0)]
    return np.concatenate([level.ravel() for level in reduce(product, segments)[1:]])


@given(randoms)
def test_signatures(random):
    path = random.normal(size=(8, 2))
    terms = signature(path)
    assert terms == pytest.approx(slow_signature(path))
    s1, s2, s12, s21, s112, s121 = terms[[0, 1, 3, 4, 7, 8]]
    assert (s1 * s2, s1 * s12) == pytest.approx((s12 + s21, 2 * s112 + s121))
    times = np.sort(np.append(np.arange(8), random.uniform(0, 7, 20)))
    paced = np.column_stack([np.interp(times, np.arange(8), axis) for axis in path.T])
    assert signature(paced) == pytest.approx(terms)
    assert signature(with_time(paced)) != pytest.approx(signature(with_time(path)))


def test_barcode_statistics():
    values = dict(zip(NAMES, barcode_statistics(np.array([(0, 1), (1, 4)])), strict=True))
    assert (values["lifespan_mean"], values["death_range"], values["birth_weighted_mean"]) == (2, 3, 0.75)
    assert values["entropy"] == pytest.approx(-0.25 * np.log(0.25) - 0.75 * np.log(0.75))


def test_the_resize_cloud_follows_the_mask():
    mask = np.zeros((2048, 2048), bool)
    mask[40, 100] = True
    assert resize_cloud(mask).tolist() == [[111.5, 47.5]]


def diagrams_of(labels, pixel_size=None):
    arrays = {
        "cover": cover(labels > 0, labels.shape),
        "overview": (labels > 0).astype(np.float16),
        "nuclei": measure_nuclei(labels),
    }
    return field_diagrams(Record("k", arrays, {"pixel_size_um": pixel_size, "shape": labels.shape})).arrays


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_few_and_collinear_nuclei_give_finite_vectors_of_the_usual_length(count):
    labels = np.zeros((64, 64), np.uint16)
    for number in range(count):
        labels[30:34, 10 * number : 10 * number + 4] = number + 1
    vectors = field_vectors(diagrams_of(labels), 16)
    assert all(np.isfinite(vector).all() and len(vector) == len(COLUMNS[name]) for name, vector in vectors.items())
    assert (len(vectors["contour_silhouette"]), len(vectors["resize_signature"])) == (2 * 200, 2 * 155)
    assert vectors["count_area"][:2].tolist() == [count, 16 * count]
    assert diagrams_of(labels, 0.5)["contour_h0"][:, 1].tolist() == [2.5] * max(0, count - 1)


def test_repeated_points():
    assert [len(bars) for bars in alpha_diagrams(np.array([(1, 1)] * 3 + [(3, 1)]))] == [1, 0]


def test_features_keep_their_fields_in_any_number_of_processes(monkeypatch):
    monkeypatch.setattr(feature_files, "ROWS_AT_ONCE", 2)
    records = []
    for count in range(1, 7):
        labels = np.zeros((64, 64), np.uint16)
        labels[10, 5 : 5 + 8 * count : 8] = np.arange(1, count + 1)
        records.append(Record(f"k{count}", diagrams_of(labels), {"unit": "px", "side": 64}))
    write_store("p/diagrams.h5", records)
    used = [1, 2, 4, 5, 6]
    metadata = pd.DataFrame({"Metadata_Site": used}, pd.MultiIndex.from_tuples([("p", f"k{n}") for n in used]))
    for processes in (1, 2):
        paths = {name: f"{name}{processes}.parquet" for name in ("count", "topology")}
        feature_files.write_features([("p", "p/diagrams.h5")], metadata, paths, "auto", processes=processes)
    assert pd.read_parquet("count2.parquet").to_numpy().tolist() == [[count, count] for count in used]
    assert pd.read_parquet("topology1.parquet").equals(pd.read_parquet("topology2.parquet"))
