"""topoplate replaces, moves and removes only the files that it wrote, and leaves no outdated result in place."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

from helpers import output_of, save, scene, snakemake, touch
from topoplate.config import checked, list_input_paths, load_config
from topoplate.errors import UserError
from topoplate.locations import WORKFLOW
from topoplate.ownership.directory import Changes, JobFiles, ResultsDirectory
from topoplate.planning.first_look import initialise
from topoplate.planning.run import Run
from topoplate.planning.saved_models import outside_results
from topoplate.planning.site import Site
from topoplate.plates.public import fetch_files
from topoplate.tables.file_lists import read_file_list

WELLS = [f"{row}{column:02d}" for row in "BC" for column in range(2, 6)]
CONFIG = {"plates": {"images": "in"}, "gpus": 0}
LABELLED_CONFIG = {
    "plates": {"images": "in", "layout": "map.csv"},
    "classify": {"label": "condition", "features": ["alpha_statistics"], "classifiers": ["svm"], "folds": 2},
    "effects": {"control": {"condition": ["control"]}},
    "gpus": 0,
}
MASK = Path("results/masks/stain/P1/B02_f1.tif")


def write_plate(wells=WELLS[:3], channels=("DAPI",)):
    for well in wells:
        index = WELLS.index(well)
        centres = np.random.default_rng(index).uniform(10, 118, (4 + index, 2))
        for channel in channels:
            save(f"in/P1/{well}_f1_{channel}.tif", scene(centres, seed=index))


def write_plate_map(path, labels=("treated", "control") * 4):
    write_files(
        {path: "well,condition\n" + "".join(f"{well},{label}\n" for well, label in zip(WELLS, labels, strict=True))}
    )


def write_files(contents):
    for path, text in contents.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)


def read_tree(directory="results"):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def list_results():
    """Return the files that a user would take for current results."""
    paths = (path.relative_to("results") for path in read_tree())
    return {str(path) for path in paths if path.parts[0] not in ("work", "logs", "superseded", ".topoplate")}


def correct_mask(path):
    labels = tifffile.imread(path)
    labels[:4, :4] = 99
    tifffile.imwrite(path, labels)


def test_users_files_among_the_masks_stay_and_one_in_the_way_stops_the_run():
    write_plate()
    names = ["masks/stain/hand_drawn/B02_f1.tif", "masks/stain/notes.txt", "tables/qc.csv", "tables/viability.csv"]
    write_files({f"results/{name}": "the user's" for name in [*names, "figures/figure_1.ai", "paper/draft/text.docx"]})
    user_files = read_tree()

    output = snakemake("all", "masks", config=CONFIG, succeeds=False)
    assert "results/tables/qc.csv is not in topoplate's record" in output
    assert "Traceback" not in output
    assert read_tree() == user_files

    snakemake("masks", config=CONFIG)
    snakemake("masks", "--forcerun=export_masks", config=CONFIG)
    assert user_files.items() < read_tree().items()
    assert tifffile.imread(MASK).max() > 0


def test_a_users_file_is_never_taken_for_a_finished_output():
    write_plate()
    write_files({"results/tables/manifest.csv": "the user's"})
    assert "manifest.csv is not in topoplate's record" in snakemake("ingest", config=CONFIG, succeeds=False)
    assert "would also delete" in snakemake("ingest", "--delete-all-output", config=CONFIG, succeeds=False)
    assert read_tree() == {Path("results/tables/manifest.csv"): b"the user's"}


def test_corrected_masks_survive_a_new_well_and_cannot_be_an_input_in_place():
    write_plate()
    snakemake("masks", config=CONFIG)
    correct_mask(MASK)
    assert "Nothing to be done" in snakemake("masks", config=CONFIG)
    before = read_tree()

    as_truth = CONFIG | {"truth": {"rule": "outlines", "outlines": "results/masks/stain"}}
    for target in ("masks", "qc"):
        assert "is an input of this run" in snakemake(target, config=as_truth, succeeds=False)
    assert read_tree() == before

    copy = Path(shutil.copy(MASK, MASK.with_name("B02_f1_corrected.tif")))
    write_plate(WELLS[3:4])
    before = read_tree()
    for options in ([], ["--dry-run"]):
        assert f"{MASK} was changed after" in snakemake("masks", *options, config=CONFIG, succeeds=False)
    assert read_tree() == before

    assert f"left in place since you edited them: {MASK}" in snakemake("ingest", config=CONFIG)
    assert set(MASK.parent.iterdir()) == {MASK, copy}
    assert MASK.read_bytes() == before[MASK]

    MASK.rename("corrected.tif")
    snakemake("masks", config=CONFIG)
    assert len(list(MASK.parent.glob("*_f1.tif"))) == 4
    assert copy.read_bytes() == before[copy]

    MASK.unlink()
    snakemake("masks", config=CONFIG)
    assert tifffile.imread(MASK)[0, 0] != 99


def test_a_project_directory_serves_as_results_and_holds_an_input():
    write_plate()
    names = ("tables/viability.csv", "figures/figure_1.ai", "paper/draft/manuscript.docx", "masks/cellpose/B02_f1.npy")
    write_files({f"results/{name}": "the user's" for name in names})
    write_plate_map("results/tables/plate_map.csv")
    user_files = read_tree()
    config = {"plates": {"images": "in", "layout": "results/tables/plate_map.csv"}}

    snakemake("ingest", config=config)
    pilot = ["ingest", "--config", "plates={include: {well: [B02, B03]}}"]
    assert "before the change to plates.include are now in" in snakemake(*pilot, config=config)
    assert "Nothing to be done" in snakemake(*pilot, config=config)
    assert user_files.items() < read_tree().items()
    assert len(pd.read_csv("results/tables/manifest.csv")) == 2

    Path("sheet.csv").symlink_to("results/tables/manifest.csv")
    output = snakemake("ingest", config={"plates": {"images": "sheet.csv"}}, succeeds=False)
    assert "results/tables/manifest.csv is one of topoplate's outputs" in output


def test_no_result_of_earlier_inputs_stays_in_place():
    write_plate(WELLS)
    write_plate_map("map.csv")
    snakemake("all", "masks", "qc", config=LABELLED_CONFIG)
    first_run, first_results = read_tree(), list_results()
    assert "Nothing to be done" in snakemake("ingest", config=LABELLED_CONFIG)
    assert read_tree() == first_run

    Path("in/P1/B02_f1_DAPI.tif").unlink()
    write_plate_map("map.csv", [f"drug{index}" if index % 2 == 0 else "control" for index in range(8)])
    snakemake("all", "--dry-run", config=LABELLED_CONFIG)
    assert read_tree() == first_run
    change_time = time.time()
    snakemake("all", config=LABELLED_CONFIG)

    assert all(Path("results", name).stat().st_mtime > change_time for name in list_results())
    assert not {"qc.html", "tables/classification.csv", "figures/confusion.png"} & list_results()
    assert not Path("results/masks").exists()
    (archive,) = Path("results/superseded").iterdir()
    assert all((archive / name).read_bytes() == first_run[Path("results", name)] for name in first_results)


def test_a_change_is_found_without_snakemakes_metadata_and_spares_unrelated_results():
    write_plate()
    snakemake("masks", "topology", config=CONFIG)
    shutil.rmtree(".snakemake")
    shutil.move("results", "renamed")
    config = CONFIG | {"results": "./renamed/"}
    assert "Nothing to be done" in snakemake("masks", "topology", config=config)

    config |= {"topology": {"grid_radius": 20}}
    assert "before the change to topology.grid_radius" in snakemake("ingest", config=config)  # though no job runs
    assert {path.name for path in Path("renamed/superseded").glob("*/*")} == {"config.json", "features"}

    assert "threshold_nuclei" in snakemake("masks", config=config | {"truth": {"nucleus_diameter_px": 12}})
    assert len(list(Path("renamed/superseded").glob("*/masks/stain/P1/*.tif"))) == 3


def test_a_new_plate_or_a_changed_image_reruns_only_its_jobs():
    write_plate()
    snakemake("topology", config=CONFIG)
    shutil.copytree("in/P1", "in/P2")
    output = snakemake("topology", "--dry-run", config=CONFIG)
    assert "plate=P2" in output
    assert "plate=P1" not in output
    shutil.rmtree("in/P2")

    raw_image = Path("in/P1/B02_f1_DAPI.tif")
    size = raw_image.stat().st_size
    os.utime(save(raw_image), ns=(0, 10**9))  # older than every result
    assert raw_image.stat().st_size == size
    assert "threshold_nuclei" in snakemake("topology", "--dry-run", config=CONFIG)
    snakemake("topology", "qc", "--touch", config=CONFIG)
    assert "Nothing to be done" in snakemake("topology", config=CONFIG)
    assert "write_qc_report" in snakemake(
        "qc", "--dry-run", config=CONFIG
    )  # the logs that --touch made are no conflict


def test_a_trained_model_is_archived_and_named_but_never_deleted():
    write_plate(WELLS, ["DAPI", "Brightfield"])
    config = CONFIG | {"experiments": {"brightfield": {"steps": 2, "crop": 64, "batch": 2}}}
    weights_path = "results/models/brightfield/weights.safetensors"
    snakemake("results/figures/brightfield_training.png", config=config)
    weights = Path(weights_path).read_bytes()
    write_files({"results/models/brightfield/notes.txt": "the user's"})

    write_plate_map("map.csv")
    snakemake("ingest", config=config | {"plates": {"images": "in", "layout": "map.csv"}})
    assert Path(weights_path).read_bytes() == weights  # it would be trained exactly as it was

    # Without the plate map the list of fields, which training takes as an ancient() input, is written again too.
    last_line = snakemake(weights_path, "--force", config=config).splitlines()[-1]
    (archived,) = Path("results/superseded").glob("*/models/brightfield")
    assert last_line == f"The earlier model in results/models/brightfield was moved to {archived}."
    assert (archived / "weights.safetensors").read_bytes() == weights
    assert not Path("results/figures/brightfield_training.png").exists()  # it showed the earlier model

    output = snakemake("ingest", config=config | {"seed": 1})
    assert "The earlier model in" in output.splitlines()[-1]
    assert len(list(Path("results/superseded").glob("*/models/brightfield/weights.safetensors"))) == 2
    assert Path("results/models/brightfield/notes.txt").exists()
    assert outside_results(str(archived), "predict.model", "results") == archived.absolute()


def test_tilde_is_the_home_directory_in_every_path(monkeypatch):
    write_plate()
    home = Path("home").absolute()
    home.mkdir()
    shutil.move("in", home)
    monkeypatch.setenv("HOME", str(home))
    snakemake("ingest", config={"results": "~/out", "plates": {"images": "~/in"}})
    assert len(pd.read_csv(home / "out/tables/manifest.csv")) == 3
    assert not Path("~").exists()
    shutil.move("test.json", home)
    command = [sys.executable, "-m", "topoplate.cli", "run", "ingest", "--configfile=~/test.json"]
    assert "Nothing to be done" in output_of(command, env=os.environ | {"PYTHONPATH": str(WORKFLOW)})

    config = {
        "experiments": {"first": {"weights": "~/a", "start_from": "~/b"}, "second": True},
        "public": {"name": "jump", "local_copy": "~/c"},
        "spots": {"models": ["~/d"], "label": "~/not a path"},
        "plates": {"layout": "~draft.csv"},
    }
    paths = set(list_input_paths(checked(config))) - {"random"}
    assert paths == {*(str(home / name) for name in "abcd"), "~draft.csv"}
    write_files({"sheets/images.csv": "path\n~/a.tif\n"})
    assert read_file_list("sheets/images.csv")["path"].tolist() == [str(home / "a.tif")]


def test_init_never_proposes_a_results_directory_that_is_in_use():
    write_plate()
    for directory in "abc":
        write_files(
            {f"{directory}/samples.csv": "path,plate,well,field,channel\n../in/P1/B02_f1_DAPI.tif,p,B02,1,nuclei"}
        )
    touch("results/samples-2/report.html")
    write_files(
        {"config/broken.yaml": "a: [", "config/list.yaml": "- 1", "other.json": '{"results": "./results/samples-3/"}'}
    )
    for directory in "ab":
        initialise(Path(directory, "samples.csv"), None, None, "topoplate run")
    proposed = [load_config([path])["results"] for path in ("config/config.yaml", "config/samples.yaml")]
    assert proposed == ["results/samples", "results/samples-4"]


def test_a_download_never_replaces_a_different_file():
    write_files({"data/a.csv": "the user's"})
    files = pd.DataFrame({"path": ["a.csv"], "sha256": ["0" * 64], "source": ["a.csv"]})
    write_files({"copy/a.csv": "published"})
    with pytest.raises(UserError, match="differs from the published file"):
        fetch_files(files, Path("data"), "http://127.0.0.1", Path("copy"))
    assert Path("data/a.csv").read_text() == "the user's"


def test_a_directory_of_0_5_0_opens_with_nothing_lost():
    write_plate()
    run = Run.of(checked(CONFIG), Site(0))
    origin = {"token": "0", "config": run.config, "images or plate map": run.fingerprint, "models": {"brightfield": ""}}
    outputs = ["report.html", "tables/manifest.csv", "tables/classification.csv", "features/topology.parquet"]
    outputs += ["models/brightfield/weights.safetensors", "masks/stain/P1/B03_f1.tif", "logs/write_manifest.log"]
    outputs += ["figures/brightfield_training.png", "work/fields.csv", "work/plan/plan.pickle"]
    outputs += ["masks/stain/.snakemake_timestamp"]
    user_files = ["tables/viability.csv", "masks/stain/notes.txt", "models/backup/weights.safetensors", "work/todo.txt"]
    user_files += ["logs/lab.log"]
    write_files(
        {f"results/{name}": name for name in outputs + user_files} | {"results/.origin.json": json.dumps(origin)}
    )
    for path in read_tree():
        os.utime(path, (time.time() - 3600,) * 2)
    write_files({MASK: "corrected before the last run"})
    os.utime(MASK, (time.time() - 4000,) * 2)
    for name in ("masks/stain/P1/B03_f1.tif", "masks/stain/.snakemake_timestamp"):
        os.utime(f"results/{name}", (time.time() - 5000,) * 2)

    assert "cannot be checked for edits" in snakemake("ingest", config=CONFIG)
    archived = {path.read_text() for path in Path("results/superseded").glob("*/*/**/*.*")}
    assert archived == {"tables/manifest.csv", "logs/write_manifest.log", "work/fields.csv", "work/plan/plan.pickle"}
    assert Path("results/models/brightfield/weights.safetensors").exists()  # the config and the inputs are the same
    assert f"{MASK} is not in topoplate's record" in snakemake("masks", config=CONFIG, succeeds=False)

    assert "The earlier model in" in snakemake("ingest", config=CONFIG | {"seed": 1}).splitlines()[-1]
    archived = {path.read_text() for path in Path("results/superseded").rglob("*.*")}
    assert set(outputs) < archived
    assert all(Path("results", name).read_text() == name for name in user_files)
    assert MASK.read_text() == "corrected before the last run"


def run_job(directory, job, contents):
    directory.record_start(job)
    write_files({directory.path / path: text for path, text in contents.items()})
    directory.record_end(job)


def open_directory():
    return ResultsDirectory(checked({}), "")


def test_an_edit_is_found_even_if_it_keeps_the_size_and_the_mtime():
    job, reader = JobFiles(("tables/a.csv",)), JobFiles(("report.html",), inputs=("tables/a.csv",))
    run_job(open_directory(), job, {"tables/a.csv": "1"})
    path = Path("results/tables/a.csv")
    mtime_ns = path.stat().st_mtime_ns
    os.utime(path, ns=(0, 0))
    assert open_directory().plan_changes([job], {}).to_archive == {"tables/a.csv"}

    path.write_text("2")
    os.utime(path, ns=(mtime_ns, mtime_ns))
    for jobs in ([job], [reader]):
        assert open_directory().plan_changes(jobs, {}).conflicts.keys() == {"tables/a.csv"}


def test_a_model_with_an_edited_file_is_not_split():
    job = JobFiles(("models/a/weights.safetensors", "models/a/model.json"))
    run_job(open_directory(), job, dict.fromkeys(job.outputs, "trained"))
    write_files({"results/models/a/model.json": "edited"})
    assert open_directory().plan_changes([], {job.target: None}).conflicts.keys() == {"models/a/model.json"}


def test_after_a_killed_run_a_checkpoint_stays_and_a_result_is_archived():
    job = JobFiles(("models/a/weights.safetensors",), ("logs/a.log", "work/checkpoints/a.pt"), (), "inputs", "code")
    open_directory().record_start(job)
    write_files({f"results/{path}": "unfinished" for path in job.outputs})
    assert open_directory().must_run(job)
    changes = open_directory().plan_changes([job], {})
    assert (changes.to_archive, changes.to_overwrite) == ({job.target}, set(job.undeclared_outputs))
    assert not changes.conflicts
    assert open_directory().plan_changes([], {job.target: job}) == Changes()  # a run with another target


def test_a_users_file_at_a_path_that_the_job_left_empty_is_not_claimed():
    job = JobFiles(("work/masks.done",), ("masks/written.tif", "masks/excluded.tif"), code_signature="1")
    run_job(open_directory(), job, {"masks/written.tif": "mask", "work/masks.done": ""})
    assert not open_directory().must_run(job)
    time.sleep(0.02)
    write_files({"results/masks/excluded.tif": "the user's"})
    assert open_directory().plan_changes([job], {}).conflicts.keys() == {"masks/excluded.tif"}


def test_a_users_file_is_not_taken_for_the_output_of_a_job_that_failed():
    job = JobFiles(("tables/a.csv",), ("logs/a.log",), code_signature="1")
    run_job(open_directory(), job, {"logs/a.log": "failed"})
    write_files({"results/tables/a.csv": "the user's"})
    assert open_directory().must_run(job)
    assert open_directory().plan_changes([job], {}).conflicts.keys() == {"tables/a.csv"}


def test_a_classifier_that_is_archived_without_its_network_is_named_as_one():
    job = JobFiles(("models/a/classifier.json", "models/a/classifier.parquet"))
    run_job(directory := open_directory(), job, dict.fromkeys(job.outputs, "saved"))
    notices = directory.apply_changes(directory.plan_changes([job], {}))
    assert notices[-1].startswith("The earlier classifier in results/models/a was moved to results/superseded/")


def test_a_broken_link_as_results_is_refused():
    Path("results").symlink_to("unmounted")
    with pytest.raises(UserError, match="a link to a directory that is missing"):
        open_directory()


def test_a_damaged_or_newer_record_is_refused():
    run_job(open_directory(), JobFiles(("tables/a.csv",)), {"tables/a.csv": "1"})
    (path,) = Path("results/.topoplate/jobs").iterdir()
    for content, message in (("{", "is damaged"), ('{"format_version": 2}', "newer topoplate")):
        path.write_text(content)
        with pytest.raises(UserError, match=message):
            open_directory()
