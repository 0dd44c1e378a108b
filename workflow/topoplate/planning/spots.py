"""What a run needs to know of its spot images before any job starts."""

from itertools import chain, islice, zip_longest

from topoplate.classification.study_models import StudyModel
from topoplate.errors import UserError, did_you_mean, listed
from topoplate.planning.plan import Plan
from topoplate.planning.studies import Study, digest_of, model_files, simulated_file
from topoplate.plates.channels import NUCLEI, OUTLINES
from topoplate.plates.groups import groups_of
from topoplate.plates.places import FIELD
from topoplate.plates.selection import ImageRef, image_ref
from topoplate.settings import Config
from topoplate.simulate.design import spot_designs
from topoplate.spots.image_list import DETECTION, Picture, files_of, sheet_pictures
from topoplate.spots.plausibility import FEWEST_OBJECTS
from topoplate.tables.cells import caseless
from topoplate.tables.columns import column_named

IMAGES_IN_A_JOB = 200
USUAL_MEGAPIXELS, MOST_SHOWN = 4, 48
MOST_LABELS = 100  # every object has two columns for each


def plate_channel(plan: Plan, wanted: str) -> str:
    images = plan.images[plan.images["channel"] != OUTLINES].drop_duplicates(["channel", "name", "alias"])
    names = {own: row.channel for row in images.itertuples() for own in (row.alias, row.name, row.channel) if own}
    if not (found := [channel for name, channel in names.items() if caseless(name) == caseless(wanted)]):
        raise UserError(
            f'config: spots.channel is "{wanted}", but the plates have: {listed(names)}.{did_you_mean(wanted, names)}'
        )
    return found[0]


def plate_pictures(plan: Plan, settings: Config) -> list[Picture]:
    channel, fields = plate_channel(plan, settings["channel"]), plan.described_fields
    unlabelled = "models" in settings and not column_named(settings["label"], fields)
    rows = fields[["plate", "well"]].assign(
        label="" if unlabelled else plan.column(settings["label"], "spots.label"),
        batch=plan.column(settings["batch"], "spots.batch") if "batch" in settings else "",
        group=groups_of(fields, settings.get("group_by", plan.config["split"]["group_by"])),
    )
    if len(loose := rows[(rows["label"] != "") & (rows["group"] == "")]):
        raise UserError(
            f"Well {loose['well'].iloc[0]} of {loose['plate'].iloc[0]} has a label for spots, but its group is blank. "
            "Fill that in, or set spots.group_by."
        )
    refs: dict[tuple, list[ImageRef]] = {}
    for row in plan.images[plan.images["channel"].isin([channel, NUCLEI])].sort_values("z").itertuples():
        refs.setdefault((*(getattr(row, key) for key in FIELD), row.channel), []).append(image_ref(row))
    return [
        own
        | {"image": "_".join(field), "path": spots[0].path, "group": own["group"] or spots[0].path, "spots": spots}
        | {"nuclei": refs.get((*field, NUCLEI), []), "exclude": []}
        for field, own in rows.to_dict("index").items()
        if (spots := refs.get((*field, channel)))
    ]


def simulated_pictures(config: Config) -> list[Picture]:
    return [
        {
            "image": name,
            "path": path,
            "label": own["label"],
            "batch": own["batch"] if "batch" in config["spots"] else "",
            "plate": "",
            "well": "",
        }
        | {"group": name, "spots": [ImageRef(path)], "nuclei": [], "exclude": []}  # type: ignore[misc]
        for name, own in spot_designs(config["spots"]["simulate"]["images"]).items()
        for path in [simulated_file(config, "spots", f"{name}.tif")]
    ]


def shown_pictures(pictures: list[Picture]) -> list[Picture]:
    """The first of each label, then the second of each, and so on."""
    by_label: dict[str, list[Picture]] = {}
    for picture in pictures:
        by_label.setdefault(picture["label"], []).append(picture)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_label.values()))), MOST_SHOWN))


def with_models(settings: Config) -> Config:
    models = [StudyModel.read(path, "spots") for path in settings["models"]]
    first, *others = (model.settings for model in models)
    if differing := [key for key in (*DETECTION, "features") for other in others if other[key] != first[key]]:
        raise UserError(f"config: spots.models differ in {listed(dict.fromkeys(differing))}, so they cannot be joined.")
    if others and any(other["reference"] != first["reference"] for other in others):
        raise UserError("config: spots.models have different reference labels, so they cannot be joined.")
    if not any((own.examples["label"] == first["reference"]).sum() >= FEWEST_OBJECTS for own in models):
        raise UserError(
            f'config: spots.models has under {FEWEST_OBJECTS} objects of "{first["reference"]}" to judge by.'
        )
    batches = [set(own.examples["batch"][own.examples["label"] == first["reference"]]) for own in models]
    return settings | first | {"nested": settings["nested"] or first["nested"], "joined": sum(map(len, batches))}


def check_labels(settings: Config, labels: list[str]) -> None:
    if len(labels) > MOST_LABELS:
        raise UserError(
            f"config: spots.label has {len(labels)} values, and the limit is {MOST_LABELS}. Choose a coarser column."
        )
    named = [(key, settings[key]) for key in ("reference", "noise") if key in settings]
    for key, name in named + [("nested", name) for members in settings["nested"].values() for name in members]:
        if name not in labels:
            raise UserError(
                f'config: spots.{key} names "{name}", but the labels are: {listed(labels)}.{did_you_mean(name, labels)}'
            )
    if "reference" not in settings or settings["reference"] == settings.get("noise"):
        raise UserError(
            f"config: spots.reference must name the label that others are set against, of: {listed(labels)}."
        )
    if twice := set(settings["nested"]) & set(labels):
        raise UserError(f'config: spots.nested makes "{twice.pop()}", which is a label already. Give it another name.')


def plan_spots(config: Config, plan: Plan | None) -> Study:
    settings = config["spots"]
    files = model_files(config, "spots", settings.get("models", []), "models")
    if "images" in settings:
        pictures = sheet_pictures(settings)
    elif "channel" in settings and plan:
        pictures = plate_pictures(plan, settings)
    elif "simulate" in settings:
        pictures = simulated_pictures(config)
    else:
        raise UserError("config: spots needs images (a sheet), or a channel of the configured plates.")
    if files:
        settings = with_models(settings)
    else:
        check_labels(settings, sorted({picture["label"] for picture in pictures} - {""}))
        settings = settings | {
            "joined": len({own["batch"] for own in pictures if own["label"] == settings["reference"]})
        }
    source = "sheet" if "images" in settings else "plates" if "channel" in settings and plan else "simulation"
    supplied = source == "simulation" or (source == "plates" and plan is not None and plan.source.kind != "own")
    parts = {}
    for start in range(0, len(pictures), IMAGES_IN_A_JOB):
        own = pictures[start : start + IMAGES_IN_A_JOB]
        digest = "" if supplied else digest_of(path for picture in own for path in files_of(picture))
        parts[f"p{1 + start // IMAGES_IN_A_JOB}"] = {"pictures": own, "digest": digest}
    simulated = source == "simulation" or (source == "plates" and plan is not None and plan.simulated)
    image_files = [] if supplied else [path for picture in pictures for path in files_of(picture)]
    settings = settings | {"source": source}
    return Study(settings, simulated, digest_of(files), len(pictures), parts, USUAL_MEGAPIXELS, (*files, *image_files))
