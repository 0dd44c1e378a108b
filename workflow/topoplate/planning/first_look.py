"""`topoplate init`: say what a folder holds, and write a config and a plate map for it."""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import yaml

from topoplate.config import checked
from topoplate.errors import UserError, counted, listed
from topoplate.files import expand_home
from topoplate.planning.inventory import Inventory, channels_found, take_inventory
from topoplate.planning.plan import Plan
from topoplate.planning.site import Site
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI
from topoplate.plates.exclusions import never_written
from topoplate.plates.places import FIELD
from topoplate.plates.plate_names import plate_id
from topoplate.plates.tiff_metadata import read_header
from topoplate.results import write_result

LABEL = "condition"
MOST_LINES = 8


def gaps(inventory: Inventory) -> list[str]:
    reasons = list(inventory.excluded["reason"])
    known = {Path(path).name for path in (*inventory.images["path"], *inventory.excluded["path"])}
    reasons += (reason for index in inventory.indexes for _, reason in never_written(Path(index), None, known))
    lines = [f"{number} × {reason}" for reason, number in pd.Series(reasons, dtype=object).value_counts().items()]
    fields = inventory.images.drop_duplicates(FIELD).groupby(["plate", "well"]).size()
    if len(short := fields[fields < fields.groupby("plate").transform("max")]):
        lines.append(f"wells with fewer fields than others: {listed(('/'.join(well) for well in short.index), 5)}")
    return lines or ["none in the names; the pixels are checked when the workflow runs"]


def pixel_sizes(images: pd.DataFrame) -> list[float]:
    firsts = images.drop_duplicates("plate")
    sizes = (
        read_header(r.path).pixel_size_um if pd.isna(r.pixel_size_um) else r.pixel_size_um for r in firsts.itertuples()
    )
    return sorted({round(size, 4) for size in sizes if size})


def summary(plan: Plan) -> str:
    images, fields = plan.images, plan.fields
    plates = [
        f"{plate}: {counted(own['well'].nunique(), 'well')}, {counted(len(own), 'field')}"
        + (f" over {times} time points" if (times := own["timepoint"].nunique()) > 1 else "")
        for plate, own in fields.groupby("plate")
    ]
    files = images.drop_duplicates("path")
    gigabytes = pd.to_numeric(files["stamp"].str.partition(" ")[0], errors="coerce").sum() / 1e9
    size = f"{gigabytes:,.1f} GB" if gigabytes >= 1 else f"{1000 * gigabytes:.1f} MB"
    planes = images.groupby([*FIELD, "channel"]).size().groupby("channel").max()
    rows = {
        "Instrument": [plan.inventory.instrument],
        "Plates": plates,
        "Channels": plan.channels(),
        "Focal planes": [listed(f"{channel}: {number}" for channel, number in planes.items())],
        "Pixel size": [listed(f"{size:g} µm" for size in pixel_sizes(images)).replace("none", "not stated")],
        "Gaps": gaps(plan.inventory),
        "Job": [f"{counted(len(fields), 'field')} in {counted(len(files), 'file')}, {size}"],
        "Notes": plan.notes,
    }
    lines = []
    for title, entries in rows.items():
        shown = entries[:MOST_LINES] + [f"and {len(entries) - MOST_LINES} more"] * (len(entries) > MOST_LINES)
        lines += [f"{title if number == 0 else '':<14}{entry}" for number, entry in enumerate(shown)]
    return "\n".join(lines)


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)  # JSON text is YAML text


def config_text(plan: Plan, given: dict, label: str) -> str:
    lines = ["# Paths are relative to the folder that you run in.", f"results: {plan.config['results']}", "", "plates:"]
    lines += [f"  {key}: {quoted(value)}" for key, value in given.items()]
    lines += [f"  # Found: {' '.join(line.split())}" for line in plan.channels()]
    stain = plan.images[plan.images["channel"] == NUCLEI]
    example = quoted(channels_found(stain if len(stain) else plan.images)[0].split(" (")[0])
    advice = "To change a role" if NUCLEI in plan.counts else "Say which channel is the nuclear stain"
    lines += [f"  # {advice} (nuclei, brightfield, mitochondria, actin, er):", f"  # channels: {{nuclei: {example}}}"]
    if not pixel_sizes(plan.images):
        lines.append("  # pixel_size_um: 0.65    # the files do not say; without it, lengths are in pixels")
    lines.append(f"  # include: {{well: [{plan.images['well'].iloc[0]}]}}    # a pilot on part of the data")
    lines += ["", "classify:", f"  label: {quoted(label)}    # the plate map's column to predict"]
    lines += ["", "split:", "  group_by: well    # or plate, or a column such as donor; no group is ever on both sides"]
    return "\n".join(lines) + "\n"


def free_path(*names: str, suffix: str) -> Path:
    """The first of the names that is not taken in config/, or else the last with a number."""
    Path("config").mkdir(exist_ok=True)
    paths = (Path("config", names[n] if n < len(names) else f"{names[-1]}-{n}").as_posix() + suffix for n in count())
    return next(Path(path) for path in paths if not Path(path).exists() and not Path(path).is_symlink())


def list_configured_results() -> set[Path]:
    """Return the results directories of the configs in the working directory and in config/."""
    directories = set()
    for path in (*Path().iterdir(), *Path("config").glob("**/*")):
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            with suppress(OSError, yaml.YAMLError, LookupError, TypeError):  # it is not a config with `results`
                directories.add(Path(expand_home(yaml.load(path.read_bytes(), yaml.BaseLoader)["results"])).resolve())
    return directories


def choose_results_directory(name: str) -> Path:
    """Return results/<name>, with a number appended if that exists or another config names it."""
    configured_directories = list_configured_results()
    candidates = (Path("results", f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(
        path for path in candidates if not os.path.lexists(path) and path.resolve() not in configured_directories
    )


def likeliest_label(layout: pd.DataFrame) -> str | None:
    """The column with the fewest values, of those that have several."""
    kinds = layout.where(layout != "").nunique()
    return kinds[kinds > 1].idxmin() if (kinds > 1).any() else next(iter(layout), None)


def initialise(images: Path, layout: Path | None, pattern: str | None, runner: str) -> str:
    """Returns what to tell the user. No existing file is touched."""
    if Path.cwd().is_relative_to(images.resolve()):
        raise UserError(f"This folder lies among the raw images. Name {images.resolve()} from a folder outside it.")
    name = plate_id(images.resolve().stem)
    given = {key: str(value) for key, value in (("images", images), ("layout", layout), ("pattern", pattern)) if value}
    config = checked({"results": str(choose_results_directory(name)), "plates": given})
    plan = Plan(config, take_inventory(config), Site(0))
    steps = []
    if NUCLEI not in plan.counts:
        steps.append("No channel is known to be the nuclear stain. Name it under channels in the config.")
    if label := likeliest_label(plan.inventory.layout):
        config["classify"]["label"] = label
        plan = Plan(config, plan.inventory, Site(0))
        steps.append(f'Check that "{label}" is the column to classify by. There are: {listed(plan.inventory.layout)}.')
    else:
        label, plate_map = LABEL, free_path("plate_map", f"{name}_plate_map", suffix=".csv")
        write_result(plan.fields[["plate", "well"]].drop_duplicates().assign(**{LABEL: ""}), plate_map)
        given["layout"] = str(plate_map)
        steps.append(f"To classify, fill in {plate_map}, or name your own map as the config's layout.")
    path = free_path("config", name, suffix=".yaml")
    path.write_text(config_text(plan, given, label), encoding="utf-8")
    option = "" if path.name == "config.yaml" else f" --configfile {path}"
    trains = ", with a network for brightfield" if BRIGHTFIELD in plan.experiments_to_run() else ""
    steps += [f"Look at your plates:  {runner} qc{option}", f"Run everything{trains}:  {runner}{option}"]
    return "\n".join([summary(plan), "", f"Wrote {path}. Next:", *(f"{n}. {step}" for n, step in enumerate(steps, 1))])
