import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile

from helpers import DATA, needs_data, save, snakemake
from topoplate.errors import UserError
from topoplate.locations import ROOT
from topoplate.plates.fields import Field
from topoplate.plates.public import derive_sheet, fetch_files, public_files
from topoplate.plates.selection import ImageRef
from topoplate.segmentation.devices import Device
from topoplate.segmentation.model import Model
from topoplate.segmentation.predicted_records import predicted_records

FILES = pd.DataFrame(
    [{"path": "images/a.tif", "sha256": hashlib.sha256(b"pixels").hexdigest(), "source": "r/a b#.tif"}]
)


@pytest.fixture
def origin(tmp_path):
    Path("served/r").mkdir(parents=True)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_is_kept_only_if_it_is_the_published_file(origin):
    with pytest.raises(UserError, match="could not be downloaded"):
        fetch_files(FILES, Path("data"), origin, None)
    Path("served/r/a b#.tif").write_bytes(b"other")
    with pytest.raises(UserError, match="checksum differs"):
        fetch_files(FILES, Path("data"), origin, None)
    assert not list(Path("data/images").iterdir())
    Path("served/r/a b#.tif").write_bytes(b"pixels")
    fetch_files(FILES, Path("data"), origin, Path("no_such_copy"))
    assert Path("data/images/a.tif").read_bytes() == b"pixels"


def test_a_local_copy_is_verified_too(origin):
    Path("copy/images").mkdir(parents=True)
    Path("copy/images/a.tif").write_bytes(b"edited")
    with pytest.raises(UserError, match="checksum differs"):
        fetch_files(FILES, Path("data"), origin, Path("copy"))


@pytest.mark.parametrize("name", ["jump", "bbbc021", "bbbc039"])
def test_a_run_is_planned_before_anything_is_fetched(name):
    assert "fetch_public" in snakemake("--dry-run", f"--configfile={ROOT}/config/{name}.yaml")
    assert not Path("results").exists()


@needs_data
def test_derived_sheets_say_what_the_reference_ones_do():
    ours, theirs = derive_sheet("bbbc021", DATA / "bbbc021"), pd.read_csv(DATA / "bbbc021/samples.csv", dtype=str)
    assert len(ours.astype(str).merge(theirs)) == len(theirs) == len(ours)
    wells = derive_sheet("jump", DATA / "jump")[["plate", "well", "cell_type", "compound"]].drop_duplicates()
    assert len(wells.merge(pd.read_csv(DATA / "jump/plate_map.csv").fillna(""))) == len(wells) == 8


@needs_data
def test_bbbc039_from_download_to_score(origin):
    for file in public_files("bbbc039").itertuples():
        Path("served", file.source).parent.mkdir(parents=True, exist_ok=True)
        Path("served", file.source).symlink_to(DATA / "bbbc039" / file.path)
    snakemake("truth", config={"public": {"name": "bbbc039", "origin": origin}})
    scores = pd.read_csv("results/tables/truth.csv").iloc[0]
    assert scores.fields == 29
    assert scores.object_f1 == pytest.approx(0.933, abs=0.003)


@needs_data
def test_bbbc021_topology_alone():
    classify = {"label": "moa", "features": ["topology"]}
    snakemake("classify", config={"public": {"name": "bbbc021", "local_copy": str(DATA)}, "classify": classify})
    scores = pd.read_csv("results/tables/classification.csv").set_index(["features", "classifier"])
    assert scores.loc[("topology", "selected"), ["samples", "groups"]].tolist() == [440, 110]
    assert scores.loc[("topology", "selected"), "accuracy"] == pytest.approx(0.973, abs=0.012)


@needs_data
def test_hela_phases_from_chromatin_have_the_documented_accuracy():
    settings = {"crops": str(DATA / "phases/hela/labels.csv"), "group_by": "group", "descriptors": ["chromatin"]}
    snakemake("results/tables/phases.csv", config={"phases": settings | {"codings": []}})
    scores = pd.read_csv("results/tables/phases.csv").set_index(["features", "classifier"]).loc["chromatin", "svm"]
    assert scores["samples"] == 632
    assert scores["accuracy"] == pytest.approx(0.953, abs=0.008)


@needs_data
def test_mouse_spectra_without_topology_have_the_documented_accuracy():
    settings = f"spectra={{table: {DATA}/raman/mouse_colon.csv.gz, features: [slope]}}"
    table_path = "results/mouse-colon/tables/spectra.csv"
    snakemake(table_path, "--config", settings, f"--configfile={ROOT}/config/mouse-colon.yaml")
    scores = pd.read_csv(table_path).set_index(["features", "classifier"]).loc["selected", "selected"]
    assert scores["samples"] == 440
    assert scores["accuracy"] == pytest.approx(0.843, abs=0.012)


@needs_data
def test_jump_learns_from_brightfield_in_a_short_run():
    overrides = ["--config", f"public={{local_copy: {DATA}}}", "experiments={brightfield: {steps: 300}}"]
    snakemake("segment", *overrides, f"--configfile={ROOT}/config/jump.yaml")
    scores = pd.read_csv("results/jump/tables/segmentation.csv").iloc[0]
    assert scores.fields == 3
    assert scores.iou > 0.6

    model, device = Model.load(Path("results/jump/models/brightfield")), Device("cpu", "float32")
    planes = [tifffile.imread(DATA / f"jump/plate_b/r01c21f05p01-ch{n}sk1fk1fl1.tiff")[:512, :512] for n in (6, 7, 8)]

    def flags(change):
        images = [ImageRef(str(save(f"{n}.tif", change(plane.astype(np.float32))))) for n, plane in enumerate(planes)]
        field = Field("A01_f1", "p", {"brightfield": images}, 0.598)
        return next(predicted_records(model, [field], device, flips=False)).facts["flags"]

    assert flags(lambda plane: 3 * plane) == []
    assert flags(lambda plane: cv2.GaussianBlur(plane, (0, 0), 3)) == ["out of focus"]
    assert flags(lambda plane: np.random.default_rng(int(plane.sum())).normal(9000, 90, plane.shape)) == ["empty"]
    assert flags(lambda plane: 2 * plane.mean() - plane) == ["unlike the training fields"]
