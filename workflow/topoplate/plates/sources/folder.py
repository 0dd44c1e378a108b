"""Finding the plates in a folder."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from topoplate.errors import UserError, listed
from topoplate.plates.places import PLACES
from topoplate.plates.roles import DYES, FILTERS
from topoplate.plates.sources.listing import Listing, as_images
from topoplate.plates.sources.names import EXTENSION, NOT_A_FIELD, PLAIN_NAMES, Instrument, own_instrument, recognise
from topoplate.plates.sources.ome_tiff import with_ome_planes
from topoplate.plates.sources.ome_zarr import MARKERS, list_zarr
from topoplate.plates.sources.sidecars import SIDECAR, describe, is_index

# Folders within a plate's folder. A folder named as a well is one too, if its files are of that well.
INNER_FOLDER = re.compile(
    r"images?|data|tiffs?|timepoint_?(?P<timepoint>\d+)|zstep_?(?P<z>\d+)|r\d+c\d+", re.IGNORECASE
)
CHANNEL_FOLDER = re.compile(
    "|".join([*DYES.values(), *FILTERS.values(), r"(ch|channel|w)_? ?\d+|[gry]fp|mcherry|cy ?3|tritc"]), re.IGNORECASE
)
SKIPPED_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "ffc_profile", "thumbs", "thumbnails"}
OTHER_FORMATS = {".c01", ".dib", ".flex", ".nd2", ".czi", ".lif", ".vsi", ".jpg", ".jpeg", ".jp2", ".bmp", ".zip"}


@dataclass
class PlateFolder:
    rows: list[dict[str, Any]] = field(default_factory=list)
    sidecars: list[Path] = field(default_factory=list)


def walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files' names. Links are followed once."""

    def refuse(error: OSError) -> None:
        raise UserError(f"{error.filename} cannot be listed: {error.strerror}.")

    seen: set[str] = set()
    for folder, children, files in os.walk(root, followlinks=True, onerror=refuse):
        real = os.path.realpath(folder)
        if real in seen:
            children.clear()
            continue
        seen.add(real)
        kept = (name for name in children if not name.startswith(".") and name.lower() not in SKIPPED_FOLDERS)
        children[:] = [] if MARKERS.intersection(files) else sorted(kept)
        yield Path(folder), sorted(name for name in files if not name.startswith(".") or name in MARKERS)


def plate_folder_of(folder: Path, wells: Iterable[str] = ()) -> tuple[Path, dict[str, Any]]:
    """The plate's own folder, and what the folders within it say of z and time."""
    said: dict[str, Any] = {}
    named = PLAIN_NAMES.parse(folder.name) or {"plate": folder.name}
    is_well = "plate" not in named and set(wells) == {named["well"]}
    if is_well and not re.fullmatch(r"[pP]\d+", folder.name):  # p1 is a plate far more often than a well
        folder = folder.parent
    while (match := INNER_FOLDER.fullmatch(folder.name)) and folder.parent.name:
        said |= {key: int(value) for key, value in match.groupdict().items() if value}
        folder = folder.parent
    return folder, said


@lru_cache(maxsize=2**16)
def parsed(instrument: Instrument, stem: str) -> dict[str, Any] | None:
    """Many instruments use the same names on every plate."""
    return instrument.parse(stem)


def named_rows(folder: Path, files: list[str], own: Instrument | None, strays: dict[str, str]) -> list[dict[str, Any]]:
    """The images of one folder, by the instrument that most of their names follow."""
    stems = {name: stem for name in files if (stem := EXTENSION.sub("", name)) != name and not NOT_A_FIELD.search(stem)}
    votes = Counter(map(recognise, list(stems.values())[:: 1 + len(stems) // 200]))
    instrument = own or next((instrument for instrument, _ in votes.most_common() if instrument), None)
    rows, prefix = [], f"{folder}{os.sep}"
    for name, stem in stems.items():
        if instrument and (parts := own.parse(prefix + stem) if own else parsed(instrument, stem)):
            rows.append(parts | {"path": prefix + name, "instrument": instrument.title})
        else:
            follows = (
                f"does not follow the {instrument.title} names beside it"
                if instrument
                else "follows no known instrument"
            )
            strays[prefix + name] = "its name does not fit plates.pattern" if own else f"its name {follows}"
    return rows


def plate_names(folders: list[Path], root: Path) -> dict[Path, str]:
    """A plate is called after its folder, and after the folders above where that is not enough."""
    repeated = {name for name, count in Counter(folder.name for folder in folders).items() if count > 1}
    return {
        folder: "_".join(folder.relative_to(root).parts)
        if folder.name in repeated and root in folder.parents
        else re.sub(r"(\.ome)?\.zarr$", "", folder.name)
        for folder in folders
    }


def add_plate(listing: Listing, name: str, found: PlateFolder, named_by_user: bool) -> pd.DataFrame:
    rows = pd.DataFrame(found.rows)
    if "z" in rows:
        rows["z"] = rows["z"].fillna(0)  # an image beside a stack is its projection, or a channel of one plane
    prefixes = rows["plate"].fillna(name) if "plate" in rows else pd.Series(name, rows.index)
    images = as_images(rows)
    numbers = {name: int(match[0]) for name in images["name"].unique() if (match := re.search(r"\d+$", name))}
    about = describe(found.sidecars, set(numbers.values()))
    for column, values in (("alias", about.channels), ("pixel_size_um", about.pixel_sizes_um)):
        if said := {name: values[number] for name, number in numbers.items() if values.get(number)}:
            images[column] = images["name"].map(said).where(images["name"].isin(said), images[column])
    if "variant" in rows:  # one channel taken twice, as in two actions of a CellVoyager
        twice = (
            images.assign(plate=prefixes).duplicated([*PLACES, "z", "name"]).groupby(images["name"]).transform("any")
        )
        images["name"] += (" " + rows["variant"].fillna("")).where(twice, "").astype(object)
    if "plate" in rows and (named_by_user or prefixes.nunique() > 1):
        return images.assign(plate=prefixes)
    listing.aliases[name] = {*prefixes.unique(), name.split("__")[0], *about.plate_names} - {name}
    listing.indexes |= {str(path): name for path in found.sidecars if is_index(path)}
    return images.assign(plate=name)


def nothing_found(root: Path, strays: dict[str, str], others: Counter[str], sidecars: list[Path]) -> UserError:
    if strays:
        path, reason = next(iter(strays.items()))
        return UserError(
            f'None of the {len(strays)} images in {root} can be placed on a plate. Of "{Path(path).name}", {reason}. '
            'Describe the names with plates.pattern, as in "{well}_pos{field}_{channel}.tif", or write a sample sheet.'
        )
    if others:
        return UserError(f"{root} holds {listed(others)} files, which cannot be read. Export them as TIFF or PNG.")
    if sidecars:
        return UserError(
            f"{root} holds the instrument's {sidecars[0].name}, but none of its images. Copy them there too."
        )
    return UserError(f"{root} holds no TIFF, PNG or OME-Zarr images. If a sheet lists them, give its path instead.")


def list_files(root: Path, folders: Iterable[tuple[Path, list[str]]], pattern: str | None = None) -> Listing:
    """Place files on plates, given each folder's file names."""
    own = own_instrument(pattern) if pattern else None
    listing = Listing(as_images([]), "")
    plates: dict[Path, PlateFolder] = defaultdict(PlateFolder)
    others: Counter[str] = Counter()
    for folder, files in folders:
        if MARKERS.intersection(files):
            plates[folder].rows += (row | {"instrument": "OME-Zarr"} for row in list_zarr(folder, listing.strays))
            continue
        rows = with_ome_planes(folder, files, named_rows(folder, files, own, listing.strays), listing.strays)
        is_channel = CHANNEL_FOLDER.fullmatch(folder.name) and rows and not any("name" in row for row in rows)
        plate, said = plate_folder_of(folder.parent if is_channel else folder, (row["well"] for row in rows))
        said |= {"name": folder.name} if is_channel else {}
        if pattern and (depth := min(pattern.count("/"), len(folder.parents))):
            plate = folder.parents[depth - 1]  # folders that the pattern describes lie within the plate
        plates[plate].rows += (said | row for row in rows) if said else rows
        plates[plate].sidecars += (folder / name for name in files if SIDECAR.fullmatch(name))
        if not rows:
            others.update(suffix for name in files if (suffix := Path(name).suffix.lower()) in OTHER_FORMATS)
    names = plate_names([folder for folder, found in plates.items() if found.rows], root)
    if not names:
        raise nothing_found(
            root, listing.strays, others, [path for found in plates.values() for path in found.sidecars]
        )
    tables = [add_plate(listing, name, plates[folder], bool(own)) for folder, name in names.items()]
    listing.images = pd.concat(tables, ignore_index=True)
    listing.instrument = ", ".join(sorted({row["instrument"] for found in plates.values() for row in found.rows}))
    return listing


def list_folder(root: Path, pattern: str | None = None) -> Listing:
    return list_files(root, walk(root), pattern)
