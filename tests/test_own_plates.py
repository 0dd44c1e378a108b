"""A messy export, from the folder to the report."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

from helpers import incell, save, scene, snakemake, touch
from topoplate.config import load_config
from topoplate.planning.first_look import initialise
from topoplate.plates.plate_names import get_mask_path

PLATE = "=my {plate} #1 'é' $(touch x)"
LABELS = ["=1+1", "<b>$x^$</b>"]


def fingerprint(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in Path(folder).rglob("*.*")}


def test_a_messy_export_reaches_the_report():
    for plate, name in enumerate((PLATE, "001")):
        for column in range(1, 9):
            centres = np.random.default_rng(column).uniform(10, 118, (4 + 2 * plate, 2))
            for channel in ("DAPI - DAPI", "Cy3 - Cy3"):
                save(f"plates/{name}/{incell(f'A0{column}', 1, channel)}", scene(centres, seed=column))
    first = Path("plates", PLATE)
    (first / incell("A01")).write_bytes((first / incell("A01")).read_bytes()[:9000])
    (first / incell("A02", 1, "Cy3 - Cy3")).write_bytes(bytes(9000))
    save(first / incell("A03"), scene(shape=(128, 120)))
    (first / incell("A04", 1, "Cy3 - Cy3")).unlink()
    save(f"plates/001/{incell('A01')}", scene([]))
    save(f"plates/001/{incell('A02')}", cv2.GaussianBlur(scene(noise=0), (0, 0), 5))
    save(f"plates/001/{incell('A03')}", scene(light=8))
    rows = [f"{plate};a{n};{label}" for plate, label in zip((PLATE, "1"), LABELS, strict=True) for n in range(1, 8)]
    Path("map.csv").write_text("\ufeffScreen\r\nPlate;Well;Kind\r\n" + "\r\n".join(rows))
    raw = fingerprint("plates")
    classify = {"label": "kind", "features": ["topology"], "classifiers": ["logistic"], "folds": 2}
    config = {"plates": {"images": "plates", "layout": "map.csv"}, "classify": classify}
    snakemake("all", "qc", "masks", config=config)

    reasons = pd.read_csv("results/tables/exclusions.csv").set_index("path")["reason"]
    causes = {
        ("A01", "DAPI"): "truncated",
        ("A02", "Cy3"): "zeros",
        ("A03", "DAPI"): "size",
        ("A04", "DAPI"): "incomplete",
    }
    for (well, stain), cause in causes.items():
        assert cause in reasons[str(first.resolve() / incell(well, 1, f"{stain} - {stain}"))]
    manifest = pd.read_csv("results/tables/manifest.csv", dtype=str)
    assert (len(reasons), len(manifest)) == (7, 24)
    assert set(manifest["kind"].dropna()) == {"'=1+1", LABELS[1]}
    assert len(pd.read_parquet("results/features/topology.parquet")) == 12
    assert len(list(Path("results/masks/stain", PLATE).iterdir())) == 4
    flags = pd.read_csv("results/tables/qc.csv")["flags"].dropna()
    assert flags.tolist() == ["empty", "out of focus", "saturated"]
    page = Path("results/report.html").read_text()
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert "Without a label: 2 wells" in page
    assert page.index("coincides with the plate") < page.index("<table")
    assert fingerprint("plates") == raw
    assert {path.name for path in Path().iterdir()} == {"plates", "map.csv", "test.json", "results", ".snakemake"}

    Path("map.csv").write_text(Path("map.csv").read_text().replace("=1+1", "other"))
    output = snakemake("--dry-run", config=config)
    assert "cross_validate" in output
    assert "threshold_nuclei" not in output


@pytest.mark.parametrize("plate", ["..", "../up", "/tmp", "a\\b", "a\nb"])
def test_no_plate_steers_its_masks_elsewhere(plate):
    assert get_mask_path(plate, "safe", "A01_f1") == "safe/A01_f1.tif"


def test_too_many_bad_fields_stop_the_run_and_are_all_named():
    save(f"plates/{incell('A01')}")
    touch(f"plates/{incell('A02')}", f"plates/{incell('A03')}")
    output = snakemake("ingest", config={"plates": {"images": "plates"}}, succeeds=False)
    assert "topoplate stopped: 2 of 3 fields are excluded" in output[-900:]
    assert len(pd.read_csv("results/tables/exclusions.csv")) == 2
    snakemake("ingest", config={"plates": {"images": "plates", "max_excluded": 0.7}})
    assert len(pd.read_csv("results/tables/manifest.csv")) == 1


def test_failed_autofocus_and_unknown_roles():
    def entry(field, channel, url):
        place = f"<Row>1</Row><Col>1</Col><FieldID>{field}</FieldID><ChannelID>{channel}</ChannelID>"
        return f"<Image><URL>{url}</URL>{place}<ChannelName>Alexa {channel}</ChannelName></Image>"

    names = {(f, c): f"r01c01f0{f}p01-ch{c}sk1fk1fl1.tiff" for f in (1, 2, 3) for c in (1, 2)}
    for name in list(names.values())[:5]:
        save(f"plates/Images/{name}")
    entries = [entry(*place, name) for place, name in names.items()] + [entry(4, 1, "")]
    Path("plates/Images/Index.idx.xml").write_text(f'<Data xmlns="v5"><Images>{"".join(entries)}</Images></Data>')
    config = {"plates": {"images": "plates"}}
    snakemake("ingest", config=config)
    assert pd.read_csv("results/tables/manifest.csv")["channel"].tolist() == ["ch1", "ch2"] * 2
    reasons = " ".join(pd.read_csv("results/tables/exclusions.csv")["reason"])
    assert all(cause in reasons for cause in ("field 4: no image was taken", "incomplete", "Index.idx.xml lists it"))
    output = snakemake("qc", config=config, succeeds=False)
    assert "among: ch1 (Alexa 1), ch2 (Alexa 2)" in output
    assert "Traceback" not in output


def test_init_describes_and_overwrites_nothing():
    touch(*(f"my: plates/p#1/{incell(well, field)}" for well, field in (("A01", 1), ("A01", 2), ("B02", 1))))
    told = initialise(Path("my: plates"), None, None, "topoplate run")
    assert all(fact in told for fact in ("IN Cell", "p#1: 2 wells, 3 fields", "nuclei = DAPI", "fewer fields"))
    assert load_config(["config/config.yaml"])["plates"]["images"] == "my: plates"
    assert Path("config/plate_map.csv").read_text() == "plate,well,condition\np#1,A01,\np#1,B02,\n"
    before = fingerprint("config")
    assert "--configfile" in initialise(Path("my: plates"), None, None, "topoplate run")
    assert before.items() < fingerprint("config").items()
