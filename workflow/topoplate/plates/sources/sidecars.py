"""Files that instruments write beside their images: channel names, pixel size, and what was meant to be there."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from topoplate.plates.sources.xml_files import records
from topoplate.plates.tiff_metadata import in_micrometres
from topoplate.plates.wells import well_at


@dataclass
class Description:
    """Channels are keyed by their number, as in ch5, C05 or w5."""

    channels: dict[int, str] = field(default_factory=dict)
    pixel_sizes_um: dict[int, float | None] = field(default_factory=dict)
    plate_names: set[str] = field(default_factory=set)


def describe_harmony(index: Path, wanted: set[int]) -> Description:
    """Harmony 5 describes the channel with each image, and later versions once in a map."""
    found = Description()
    for record in records(index, ("Plate", "Entry", "Image")):
        if record["tag"] == "Plate":
            found.plate_names |= {record.get("PlateID", ""), record.get("Name", "")} - {""}
        elif record.get("ChannelID", "").isdecimal():
            number = int(record["ChannelID"])
            if "ChannelName" in record:
                found.channels[number] = record["ChannelName"]
            if "ImageResolutionX" in record:
                found.pixel_sizes_um[number] = in_micrometres(record["ImageResolutionX"], "m")
            if wanted <= found.channels.keys():
                break  # the rest, often 99.9% of the file, repeats this
    return found


def describe_cellvoyager_settings(settings: Path, _: set[int]) -> Description:
    found = Description()
    for record in records(settings, ("Channel",)):
        if record.get("Ch", "").isdecimal():
            method = f"{record.get('Kind', '')} {record.get('Method', '')}".lower()
            transmitted = "Brightfield" if "bright" in method else "Phase contrast" if "phase" in method else ""
            names = (transmitted, record.get("Target", ""), record.get("Fluorophore", ""))
            found.channels[int(record["Ch"])] = " ".join(dict.fromkeys(filter(None, names)))
    return found


def describe_cellvoyager_detail(detail: Path, _: set[int]) -> Description:
    found = Description()
    for record in records(detail, ("MeasurementChannel",)):
        found.pixel_sizes_um[int(record["Ch"])] = in_micrometres(record.get("HorizontalPixelDimension"), "um")
    return found


def describe_imagexpress(htd: Path, _: set[int]) -> Description:
    with htd.open(encoding="latin-1") as file:
        rows = [row for row in csv.reader(file.readlines(2**20), skipinitialspace=True) if len(row) == 2]
    return Description({int(match[1]): name for key, name in rows if (match := re.fullmatch(r"WaveName(\d+)", key))})


HARMONY_INDEX = r"index(\.idx|\.ref)?\.xml"
CELLVOYAGER_INDEX = r"measurementdata\.mlf"
DESCRIBERS: dict[str, Callable[[Path, set[int]], Description]] = {
    HARMONY_INDEX: describe_harmony,
    r".*\.mes": describe_cellvoyager_settings,
    r"measurementdetail\.mrf": describe_cellvoyager_detail,
    r".*\.htd": describe_imagexpress,
}
SIDECAR = re.compile("|".join([*DESCRIBERS, CELLVOYAGER_INDEX]), re.IGNORECASE)


def describe(sidecars: list[Path], wanted: set[int]) -> Description:
    """What a plate's sidecars say together. One of each kind is read."""
    whole = Description()
    for pattern, describer in DESCRIBERS.items():
        if path := next((path for path in sidecars if re.fullmatch(pattern, path.name, re.IGNORECASE)), None):
            part = describer(path, wanted)
            whole.channels |= part.channels
            whole.pixel_sizes_um |= part.pixel_sizes_um
            whole.plate_names |= part.plate_names
    return whole


def is_index(path: Path) -> bool:
    return bool(re.fullmatch(f"{HARMONY_INDEX}|{CELLVOYAGER_INDEX}", path.name.lower()))


@dataclass(frozen=True)
class Entry:
    well: str
    field: int
    file: str  # blank if none was written
    failure: str


def index_entries(index: Path) -> Iterator[Entry]:
    """Every image that the instrument set out to take."""
    for record in records(index, ("Image", "MeasurementRecord")):
        if record["tag"] == "Image" and "Row" in record:
            file, state = record.get("URL", ""), record.get("State", "Ok")
            failure = state if state.lower() != "ok" else "" if file else "no image was taken, as when autofocus fails"
            yield Entry(well_at(int(record["Row"]), int(record["Col"])), int(record["FieldID"]), file, failure)
        elif {"Row", "Column"} <= record.keys():
            well, number = well_at(int(record["Row"]), int(record["Column"])), int(record.get("FieldIndex", 1))
            failed = record.get("Type") == "ERR"
            yield Entry(well, number, "" if failed else record["text"], (record["text"] or "error") if failed else "")
