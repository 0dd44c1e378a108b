"""OME-Zarr plates, versions 0.1 to 0.5, from their JSON alone."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from topoplate.errors import UserError
from topoplate.plates.tiff_metadata import in_micrometres
from topoplate.plates.wells import well_at, well_name

MARKERS = frozenset({".zattrs", ".zgroup", "zarr.json"})


def metadata(folder: Path, old_name: str) -> dict[str, Any]:
    path = folder / "zarr.json" if (folder / "zarr.json").exists() else folder / old_name
    return json.loads(path.read_bytes())


def attributes(folder: Path) -> dict[str, Any]:
    found = metadata(folder, ".zattrs")
    found = found.get("attributes", found)
    return found.get("ome", found)


def list_image(folder: Path) -> Iterator[dict[str, Any]]:
    about = attributes(folder)
    scales = about["multiscales"][0]
    finest = scales["datasets"][0]
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in scales.get("axes", "tczyx")]
    leading = [{"time": "t", "channel": "c"}.get(axis.get("type", ""), axis["name"].lower()) for axis in axes[:-2]]
    size = 1.0
    for step in (*finest.get("coordinateTransformations", []), *scales.get("coordinateTransformations", [])):
        size *= step.get("scale", [1])[-1]
    labels = [channel.get("label") for channel in about.get("omero", {}).get("channels", [])]
    shape = metadata(folder / finest["path"], ".zarray")["shape"]
    for indices in itertools.product(*map(range, shape[:-2])):
        at = dict(zip(leading, indices, strict=True))
        channel = at.get("c", 0)
        yield {
            "path": str(folder / finest["path"]),
            "part": ",".join(map(str, indices)),
            "name": f"ch{channel + 1}",
            "alias": labels[channel] if channel < len(labels) else "",
            "z": at.get("z", 0) + 1,
            "timepoint": at.get("t", 0) + 1,
            "pixel_size_um": in_micrometres(size, axes[-1].get("unit")),
        }


def list_well(folder: Path) -> Iterator[dict[str, Any]]:
    images = attributes(folder)["well"]["images"]
    # Acquisitions are repeated visits, so they are kept apart as time points are.
    for visit, acquisition in enumerate(sorted({image.get("acquisition", 0) for image in images})):
        for number, image in enumerate((image for image in images if image.get("acquisition", 0) == acquisition), 1):
            planes = list(list_image(folder / image["path"]))
            earlier = visit * max(plane["timepoint"] for plane in planes)
            yield from (plane | {"field": number, "timepoint": plane["timepoint"] + earlier} for plane in planes)


def list_zarr(folder: Path, strays: dict[str, str]) -> list[dict[str, Any]]:
    """A well that cannot be listed, as after an aborted run, joins the strays."""
    try:
        plate = attributes(folder)["plate"]
        wells = plate["wells"]
    except (OSError, ValueError, LookupError):
        raise UserError(f"{folder} is a Zarr store but no OME-Zarr plate: its attributes list no wells.") from None
    rows: list[dict[str, Any]] = []
    for well in wells:
        try:
            row, column = well["path"].split("/")
            name = well_name(row + column) if row.isalpha() else well_at(well["rowIndex"] + 1, well["columnIndex"] + 1)
            rows += [plane | {"plate": plate.get("name"), "well": name} for plane in list_well(folder / well["path"])]
        except (OSError, ValueError, LookupError) as error:
            strays[str(folder / well["path"])] = f"missing or damaged well ({type(error).__name__}: {error})"
    return rows
