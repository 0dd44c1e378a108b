"""What the report's sections are told."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from topoplate.baselines import BASELINES
from topoplate.classification.classifier_card import ClassifierCard
from topoplate.classification.confounding import design_warnings
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.groups import groups_of, per_field
from topoplate.plates.manifest import read_used_fields
from topoplate.results import read_json, read_result, read_results
from topoplate.segmentation.model_card import read_card
from topoplate.tables.columns import column_named

TABLES = (
    *("manifest", "exclusions", "quality", "truth", "segmentation", "by_field", "bias", "agreement"),
    *("classification", "comparisons", "signal", "calls", "hits"),
)


def read_exhibit(caption: Path, title: str | None, from_data: bool) -> dict[str, Any]:
    facts = {"title": title, "from_data": from_data, "caption": caption.read_text(encoding="utf-8"), "picture": None}
    if caption.name.startswith("figure"):
        return facts | {"picture": caption.with_suffix(".png")}
    return facts | {"numbers": read_result(caption.with_suffix(".csv")).drop(columns="data", errors="ignore")}


def describe_labels(fields: pd.DataFrame, label: str | None, group_by: str, folds: str | None) -> dict[str, Any]:
    """`fields` has a row for each field in use, with its layout. Warnings are of the fields that have `folds`."""
    if not label or not column_named(label, fields):
        return {"label": None, "warnings": []}
    labels, groups = per_field(fields, label, "classify.label"), groups_of(fields, group_by)
    wells = fields["plate"] + "/" + fields["well"]
    used = pd.DataFrame({"label": labels, "group": groups, "well": wells, "plate": fields["plate"]})
    used = used[(labels != "") & (groups != "")]
    by_label, tried = used.groupby("label"), read_result(folds) if folds else used
    return {
        "label": label,
        "labels": by_label.agg(fields=("well", "size"), wells=("well", "nunique"), plates=("plate", "nunique")),
        "unlabelled_wells": sorted(set(wells[labels == ""])),
        "ungrouped_wells": sorted(set(wells[(labels != "") & (groups == "")])),
        "warnings": design_warnings(tried["label"], tried["group"], tried["plate"]) if len(tried) else [],
        "chance": 1 / max(1, tried["label"].nunique()),
    }


def plates_section(files: Mapping[str, Any], about: Mapping[str, Any]) -> dict[str, Any]:
    places, layout = read_used_fields(files["fields"])
    fields = places.join(layout).reset_index()
    folders = [Path(card).parent for card in files.get("models", [])]
    return dict(
        **about,
        **{name: read_result(files[name]) if files.get(name) else None for name in TABLES},
        design=describe_labels(fields, about["label"], about["group_by"], files.get("folds")),
        fields=fields,
        baselines=BASELINES,
        figures={Path(figure).stem: figure for figure in files["figures"]},
        models={BRIGHTFIELD if about["applied"] else path.name: read_card(path) for path in folders},
        classifier=ClassifierCard.read(Path(files["classifier"]).parent) if files.get("classifier") else None,
        calibrations={Path(file).parent.name: read_json(file) for file in files.get("calibrations", [])},
        exhibits={
            path.stem: read_exhibit(path, *about["titles"][path.stem]) for path in map(Path, files.get("exhibits", []))
        },
        published=tomllib.loads(Path(files["published"]).read_text("utf-8")) if files.get("published") else None,
    )


def study_section(files: Iterable[str], excluded: Iterable[str], about: Mapping[str, Any]) -> dict[str, Any]:
    def below(folder: str, depth: int, suffix: str) -> list[Path]:
        return [path for path in map(Path, files) if path.parents[depth].name == folder and path.suffix == suffix]

    captions, parts = below("paper", 1, ".txt"), list(excluded)
    return dict(
        **about,
        tables={path.stem: read_result(path) for path in below("tables", 0, ".csv")},
        figures={path.stem: path for path in below("figures", 0, ".png")},
        excluded=read_results(parts) if parts else None,
        exhibits={path.stem: read_exhibit(path, about["entries"][path.stem].get("title"), True) for path in captions},
    )
