"""Counts of objects for each image, well and nucleus."""

import pandas as pd

from topoplate.classification.confounding import plate_warnings
from topoplate.settings import Config
from topoplate.spots.image_list import of_conditions
from topoplate.spots.labelling import VERDICTS, labelled, model_notes, saved_examples
from topoplate.spots.search import ABOUT


def counts(objects: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    kinds = {"objects": True, "specific": objects["specific"]} | {own: objects["verdict"] == own for own in VERDICTS}
    return objects[keys].assign(**kinds).groupby(keys).sum()


def with_counts(table: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    return table.join(found, on=found.index.names).fillna(dict.fromkeys(found, 0)).astype(dict.fromkeys(found, int))


def image_table(images: pd.DataFrame, objects: pd.DataFrame) -> pd.DataFrame:
    table = with_counts(images, counts(objects, ["image"]))
    table["specific"] = table["specific"].astype("Int64").where(table["unknown"] == 0)
    return table.join(
        objects.filter(like="plausibility_").groupby(objects["image"]).mean().add_prefix("mean_"), "image"
    )


def well_table(images: pd.DataFrame) -> pd.DataFrame:
    wells = images[images["well"] != ""].assign(images=1).groupby(["plate", "well", "label"])
    table = wells[["images", *["nuclei"] * ("nuclei" in images), "objects", "specific", *VERDICTS]].sum(skipna=False)
    if "nuclei" in table:
        table["specific_per_nucleus"] = table["specific"] / table["nuclei"].where(table["nuclei"] > 0)
    return table.reset_index()


def nucleus_table(nuclei: pd.DataFrame, images: pd.DataFrame, objects: pd.DataFrame) -> pd.DataFrame:
    """Nuclei without a spot are rows too."""
    table = images[["image", "path", "label"]].merge(nuclei)
    for name, inside in (("inside", True), ("near", False)) if len(table) else ():
        own = objects[objects["in_nucleus"] == inside].astype({"nucleus": int})
        table = with_counts(table, counts(own, ["image", "nucleus"])[["objects", "specific"]].add_suffix(f"_{name}"))
    unjudged = table["image"].isin(images["image"][images["unknown"] > 0])
    return table.assign(**{own: table[own].astype("Int64").mask(unjudged) for own in table.filter(like="specific")})


def spot_tables(
    images: pd.DataFrame, objects: pd.DataFrame, nuclei: pd.DataFrame, settings: Config
) -> dict[str, pd.DataFrame]:
    objects = images[list(ABOUT)].astype(dict.fromkeys(("label", "group"), "category")).merge(objects)
    known = saved_examples(settings["models"]) if "models" in settings else objects[objects["label"] != ""]
    labels = sorted({*(known if "models" in settings else images)["label"].unique(), settings["reference"]} - {""})
    objects = labelled(known, objects, settings, labels).drop(columns="group").astype({"label": str})
    images = image_table(images, objects)
    tables = {"objects": objects, "images": images, "wells": well_table(images)}
    real = of_conditions(images, settings)
    confounded = plate_warnings(real["label"], real["group"], real["plate"], "spots") if len(real) else []
    notes = pd.DataFrame({"note": [*model_notes(known, objects, labels), *confounded]})
    return tables | {"nuclei": nucleus_table(nuclei, images, objects), "notes": notes}
