"""From a listing to the images that a run uses, the ones it leaves out, and why."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from topoplate.errors import UserError, listed
from topoplate.planning.gaps import find_gaps
from topoplate.planning.rejections import rejections
from topoplate.planning.sources import Source, list_images
from topoplate.planning.stamps import stamp, stamps
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, OUTLINES
from topoplate.plates.layout import check_wells_fit, layout_of, read_layout
from topoplate.plates.matching import matching
from topoplate.plates.places import FIELD, PLACES
from topoplate.plates.plate_names import plate_id
from topoplate.plates.roles import any_called, described, with_roles
from topoplate.plates.sources.listing import Listing
from topoplate.plates.sources.outlines import list_outlines
from topoplate.plates.tiff_metadata import read_header
from topoplate.settings import Config
from topoplate.tables.columns import column_named

RESERVED = ("path", "channel", "z", "index", "timepoint", "data", *FIELD)  # our own columns


@dataclass
class Inventory:
    images: pd.DataFrame
    layout: pd.DataFrame  # the user's columns, row for row with the images
    excluded: pd.DataFrame  # path, reason, plate_id, key, and whether it is a fault rather than the user's choice
    instrument: str
    plates: dict[str, set[str]]  # with their other names
    indexes: dict[str, str]
    notes: list[str]

    def described(self) -> pd.DataFrame:
        """Where each image was taken, and what the layout says of it."""
        return self.images[PLACES].join(self.layout)


def named_from_headers(images: pd.DataFrame) -> pd.DataFrame:
    """Read one header for each plate and channel that has only a number."""
    unnamed = images[(images["alias"] == "") & images["name"].str.fullmatch(r"(?i)(w|ch?|d)\d+")]
    for _, channel in unnamed.groupby(["plate", "name"]):
        names = (read_header(path).channel for path in channel["path"][:3] if os.access(path, os.R_OK))
        images.loc[channel.index, "alias"] = next(filter(None, names), "")
    return images


def roles_suffice(images: pd.DataFrame, given: dict[str, list[str]], needed: str) -> bool:
    """Whether every plate's channel of the needed role is known without opening an image."""
    try:
        channels = with_roles(images.drop_duplicates(["plate", "name"]), given)
    except UserError:
        return False
    return bool((channels["channel"] == needed).groupby(channels["plate"]).any().all())


def identified(listing: Listing, config: Config) -> pd.DataFrame:
    """Add roles, and the names that fields and plates have in our files."""
    given = config["plates"]["channels"]
    if "model" in config["predict"]:  # the config of the stained plates serves the unstained ones too
        given = {
            role: names for role, names in given.items() if role == BRIGHTFIELD or any_called(names, listing.images)
        }
    needed = BRIGHTFIELD if "model" in config["predict"] else NUCLEI
    if Source.of(config).kind == "own" and not roles_suffice(listing.images, given, needed):
        listing.images = named_from_headers(listing.images)
    images = with_roles(listing.images, given)
    timed = images.groupby("plate")["timepoint"].transform("nunique") > 1
    images["key"] = images["well"] + "_f" + images["field"].astype(str)
    images.loc[timed, "key"] += "_t" + images.loc[timed, "timepoint"].astype(str)
    images["plate_id"] = images["plate"].map({plate: plate_id(plate) for plate in images["plate"].unique()})
    if "pixel_size_um" in config["plates"]:
        images["pixel_size_um"] = float(config["plates"]["pixel_size_um"])
    return images


def refuse_doubles(images: pd.DataFrame) -> None:
    """Neither image of a pair could be preferred, so the run stops."""
    one_plane = "both point at the same plane of one file. Give each channel its own file or index"
    one_place = "are the same plate, well, field, channel and focal plane. Remove one, or tell them apart"
    checks = {one_plane: ["path", "plane_index", "part"], one_place: [*FIELD, "channel", "z"]}
    comparable = images.assign(plane_index=images["plane_index"].fillna(0))
    for problem, columns in checks.items():
        if len(doubles := comparable[comparable.duplicated(columns, keep=False)]):
            pair = doubles[(doubles[columns] == doubles[columns].iloc[0]).all(axis=1)][:2]
            raise UserError(f"{' and '.join(row.origin or row.path for row in pair.itertuples())} {problem}.")


def layout_columns(
    listing: Listing, images: pd.DataFrame, plates: dict[str, set[str]], config: Config
) -> tuple[pd.DataFrame, list[str]]:
    """A sheet's own columns and the plate map's, with notes. Where both have a column, the plate map wins."""
    columns, notes = pd.DataFrame(index=images.index), []
    if listing.columns is not None:  # a sheet may say a thing of only one of a field's images
        told = listing.columns.where(listing.columns != "")
        columns = told.fillna(told.groupby([images[key] for key in FIELD]).transform("first")).fillna("")
    if path := config["plates"].get("layout"):
        layout = read_layout(Path(path), plates, config["classify"].get("label", "label"))
        check_wells_fit(layout, list(images["well"].unique()))
        if "plate" not in layout and len(plates) > 1:
            notes.append(f"{Path(path).name} names no plate, so it is taken to hold for all {len(plates)} plates.")
        mapped = layout_of(images, layout)
        columns = columns.drop(columns=[name for name in columns if column_named(name, mapped)]).join(mapped)
    return columns.rename(columns={name: f"{name}_layout" for name in RESERVED}), notes


def chunk_names(images: pd.DataFrame) -> pd.Series:
    """Cut each plate into runs of 256 or 512 fields, about 16 for a full plate, named after their first field.

    This comes before any field is left out, so that rejecting one moves no other to another chunk.
    """
    names = []
    for _, plate in images.drop_duplicates(FIELD).sort_values(PLACES).groupby("plate_id"):
        size = int(np.clip(2 ** np.ceil(np.log2(len(plate) / 16)), 256, 512))
        names.append(plate[FIELD].assign(chunk=plate["key"].to_numpy()[np.arange(len(plate)) // size * size]))
    return images.join(pd.concat(names).set_index(FIELD), on=FIELD)["chunk"]


def take_inventory(config: Config) -> Inventory:
    listing = list_images(config)
    images = identified(listing, config)
    refuse_doubles(images)
    images["chunk"] = chunk_names(images)
    plates = {plate: listing.aliases.get(plate, set()) for plate in images["plate"].unique()}
    layout, notes = layout_columns(listing, images, plates, config)

    rejected = pd.Series(dtype=object)
    if path := config["plates"].get("exclude"):
        rejected, idle = rejections(path, images, plates)
        notes += [f"These rejections name no image: {listed(idle, 3)}."] if idle else []
    if wanted := config["plates"].get("include"):
        images = images[matching(images[PLACES].join(layout), wanted, plates, "plates.include")]
    is_bare = pd.Series(False, images.index)
    if wanted := config["plates"].get("stained"):
        is_bare = ~matching(images[PLACES].join(layout), wanted, plates, "plates.stained")
        images = images[~is_bare | (images["channel"] == BRIGHTFIELD)]
    rejected = rejected[rejected.index.isin(images.index)]
    images = images.assign(stamp=stamps(images, config))
    faults, unimaged = find_gaps(images.drop(index=rejected.index), is_bare)
    notes += unimaged

    left_out = images.join(pd.concat([rejected, faults]).rename("reason"), how="inner")
    left_out = left_out[left_out["channel"] != OUTLINES].assign(fault=lambda rows: rows.index.isin(faults.index))
    strays = pd.DataFrame({"path": list(listing.strays), "reason": list(listing.strays.values()), "fault": False})
    excluded = pd.concat([left_out[["path", "reason", *FIELD, "fault"]], strays]).fillna("")
    images = images.drop(index=[*rejected.index, *faults.index])
    images = images[(images["channel"] != OUTLINES).groupby([images[key] for key in FIELD]).transform("any")]
    if images.empty:
        first = excluded.iloc[0]
        raise UserError(f"All {len(left_out)} images are left out. The first is {first['path']} ({first['reason']}).")

    if path := config["truth"].get("outlines"):
        outlines = list_outlines(Path(path).absolute(), images, plates)
        outlines = outlines.assign(stamp=[stamp(path, None) for path in outlines["path"]])
        images = pd.concat([images[images["channel"] != OUTLINES], outlines])
    images = images.sort_values([*PLACES, "channel", "z"])
    layout = layout.loc[images.index].reset_index(drop=True)
    indexes = {path: plate for path, plate in listing.indexes.items() if plate in set(images["plate"].unique())}
    return Inventory(images.reset_index(drop=True), layout, excluded, listing.instrument, plates, indexes, notes)


def channels_found(images: pd.DataFrame) -> list[str]:
    return described(images[images["channel"] != OUTLINES])
