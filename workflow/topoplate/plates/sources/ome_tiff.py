"""OME-TIFF: the XML in the file, or in its companion, says which page of which file holds each plane."""

import itertools
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from topoplate.plates.sources.names import PLAIN_NAMES
from topoplate.plates.sources.xml_files import within_limit
from topoplate.plates.tiff_metadata import in_micrometres
from topoplate.plates.wells import well_at

OME = re.compile(r"\.ome(\.tiff?|\.btf)?$", re.IGNORECASE)
MOST_PLANES = 10**6  # of one image


def read_description(path: Path) -> ElementTree.Element:
    """Raises ValueError where the file has no OME description."""
    import tifffile  # most runs can be planned without it

    try:
        if path.suffix.lower() == ".ome":
            return ElementTree.parse(within_limit(path)).getroot()
        with tifffile.TiffFile(path) as tiff:
            return ElementTree.fromstring(tiff.pages.first.description)
    except (OSError, LookupError, struct.error, ElementTree.ParseError) as error:
        raise ValueError(str(error)) from None


def places(ome: ElementTree.Element) -> dict[str, dict[str, Any]]:
    """The plate, well and field of each image that a Plate element claims."""
    found = {}
    for plate in ome.iterfind("{*}Plate"):
        for well in plate.iterfind("{*}Well"):
            name = well_at(int(well.attrib["Row"]) + 1, int(well.attrib["Column"]) + 1)
            for number, image in enumerate(well.iterfind("{*}WellSample/{*}ImageRef"), 1):
                found[image.attrib["ID"]] = {"plate": plate.get("Name"), "well": name, "field": number}
    return found


def pages(pixels: ElementTree.Element, channels: int, path: Path) -> Iterator[tuple[dict[str, int], Path, int]]:
    """Each plane's C, Z and T, with its file and page."""
    order = pixels.attrib["DimensionOrder"][:1:-1]  # slowest first
    sizes = {"C": channels, "Z": int(pixels.attrib["SizeZ"]), "T": int(pixels.attrib["SizeT"])}
    if sizes["C"] * sizes["Z"] * sizes["T"] > MOST_PLANES:
        raise ValueError(f"it claims more than {MOST_PLANES:,} planes")
    planes = list(itertools.product(*(range(sizes[axis]) for axis in order)))
    numbers = {plane: number for number, plane in enumerate(planes)}
    for data in pixels.iterfind("{*}TiffData"):
        first = numbers[tuple(int(data.get(f"First{axis}", 0)) for axis in order)]
        count = int(data.get("PlaneCount", 1 if "IFD" in data.attrib else len(planes)))
        link = data.find("{*}UUID")
        file = path.parent / link.attrib["FileName"] if link is not None and "FileName" in link.attrib else path
        for page, plane in enumerate(planes[first : first + count], int(data.get("IFD", 0))):
            yield dict(zip(order, plane, strict=True)), file, page


def list_ome(path: Path) -> list[dict[str, Any]]:
    """A row for each plane. Rows have a well only if the XML describes a plate; `series` numbers the images."""
    ome = read_description(path)
    on_plate = places(ome)
    rows: list[dict[str, Any]] = []
    for series, image in enumerate(ome.iterfind("{*}Image"), 1):
        if (pixels := image.find("{*}Pixels")) is None or (on_plate and image.get("ID") not in on_plate):
            continue
        channels = pixels.findall("{*}Channel")
        samples = int(channels[0].get("SamplesPerPixel", 1)) if channels else 1
        size = in_micrometres(pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeXUnit", "um"))
        for plane, file, page in pages(pixels, int(pixels.attrib["SizeC"]) // samples, path):
            about = channels[plane["C"]].attrib if plane["C"] < len(channels) else {}
            rows += (
                on_plate.get(image.get("ID", ""), {})
                | {"path": str(file), "part": str(page), "series": series, "pixel_size_um": size}
                | {"name": f"ch{plane['C'] * samples + sample + 1}", "alias": about.get("Name") or about.get("Fluor")}
                | {"z": plane["Z"] + 1, "timepoint": plane["T"] + 1, "plane_index": sample if samples > 1 else None}
                for sample in range(samples)
            )
    # A renamed file still calls itself by its old name.
    if len({row["path"] for row in rows}) == 1 and path.suffix.lower() != ".ome":
        rows = [row | {"path": str(path)} for row in rows]
    return rows


def with_ome_planes(folder: Path, files: list[str], named: list[dict], strays: dict[str, str]) -> list[dict[str, Any]]:
    """Where a folder's files were listed by name, list OME files by plane instead, with what their XML adds."""
    by_path = {row["path"]: row for row in named}
    described: dict[str, list[dict[str, Any]]] = {}
    for name in sorted(filter(OME.search, files), key=lambda name: not name.lower().endswith(".ome")):
        path = str(folder / name)
        known = by_path.get(path, {})
        if path in described or ("name" in known and known["instrument"] != PLAIN_NAMES.title):
            continue
        try:
            planes = list_ome(folder / name)
        except (ValueError, LookupError) as error:
            if not known:  # a file with a well is reported with its field, when its pixels are checked
                strays[path] = f"unreadable as OME-TIFF: {error}"
            continue
        one_channel = len({plane["name"] for plane in planes}) == 1
        for plane in planes:
            row = {"field": plane["series"]} | {key: value for key, value in plane.items() if value is not None}
            if "well" not in row:
                row |= {
                    key: value for key, value in by_path.get(row["path"], {}).items() if key != "name" or one_channel
                }
            if "well" in row:
                described.setdefault(row["path"], []).append(row | {"instrument": "OME-TIFF"})
                strays.pop(row["path"], None)
    return [row for row in named if row["path"] not in described] + [row for rows in described.values() for row in rows]
