"""File names by instrument. To add an instrument, add an entry."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.plates.wells import ROWS, well_at, well_name

WELL = r"(?P<well>[A-Z]{1,2}\d{1,3})"
UUID = r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}"
EXTENSION = re.compile(r"(\.ome)?\.(tiff?|png)$", re.IGNORECASE)
# Thumbnails, and the images that CellVoyager keeps for correcting its camera and its shading.
NOT_A_FIELD = re.compile(rf"_thumb({UUID})?$|^DC_.*CAM\d+$|^SC_.*_CH\d+$", re.IGNORECASE)


@dataclass(frozen=True)
class Instrument:
    """Groups: well (or row and column); optionally plate, field, name, alias, z, timepoint and variant."""

    title: str
    pattern: str

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def parse(self, stem: str) -> dict[str, Any] | None:
        if not (match := self.regex.fullmatch(stem)):
            return None
        parts: dict[str, Any] = {key: value for key, value in match.groupdict().items() if value}
        try:
            if "well" in parts:
                parts["well"] = well_name(parts["well"])
            else:
                row = parts.pop("row").upper()
                parts["well"] = well_at(ROWS.index(row) + 1 if row in ROWS else int(row), int(parts.pop("column")))
        except (UserError, ValueError):
            return None
        for key in ("field", "z", "timepoint"):
            if key in parts:
                parts[key] = int(parts[key])
        if "wix" in parts:  # IN Cell numbers channels that share a name
            parts["alias"] = parts.get("name", "")
            parts["name"] = f"{parts['alias']} wix {parts.pop('wix')}".strip()
        return parts


PLAIN_NAMES = Instrument(
    "Well and field names",  # our own masks, Micro-Manager, and most scripts
    r"(?![A-O]\d\d[_-][CDW]\d$)"  # A01_C2 may be a well and a channel, or a plate and a well
    rf"(?:(?P<plate>.+?)[_ -])??{WELL}(?:[_ -](?:f|s|site|field|fld|pos)[_ ]?(?P<field>\d+)(?:_(?P<name>.+))?)?",
)
INSTRUMENTS = (
    Instrument(
        "Harmony",
        r"r(?P<row>\d+)c(?P<column>\d+)f(?P<field>\d+)(?:p(?P<z>\d+))?-(?P<name>ch\d+)"
        r"(?:(?:sk|t)(?P<timepoint>\d+))?(?P<variant>fk\d+fl\d+)?",
    ),
    Instrument(
        "IN Cell",
        r"(?:(?P<plate>.+)_)?(?P<well>[A-Z]{1,2} - \d+) ?\((?:fld (?P<field>\d+))? ?(?:wv (?P<name>.+?))?"
        r"(?:(?:^|(?<=\()|-? ?)(?:\bz (?P<z>\d+)|\bwix (?P<wix>\d+)|\btime (?P<timepoint>\d+)(?: - \d+ ?ms)?))*\)",
    ),
    Instrument(
        "CellVoyager",
        rf"(?P<plate>.+)_{WELL}_T(?P<timepoint>\d+)F(?P<field>\d+)(?P<variant>L\d+A\d+)Z(?P<z>\d+)(?P<name>C\d+)",
    ),
    Instrument(
        "ScanR",
        rf"{WELL}--W\d+--P(?P<field>\d+)--Z(?P<z>\d+)--T(?P<timepoint>\d+)--(?P<name>.+)",
    ),
    Instrument(
        "Cellomics",
        rf"(?P<plate>.+?)(?:i\d+t(?P<timepoint>\d+)|_){WELL}f(?P<field>\d+)(?P<name>d\d+)",
    ),
    Instrument(
        "ImageXpress",
        rf"(?P<plate>.+)_t(?P<timepoint>\d+)_{WELL}_s(?P<field>\d+)_(?P<name>w\d+)_z(?P<z>\d+)",
    ),
    Instrument(
        "ImageXpress",  # the UUID follows the last number with nothing between
        r"(?!.*[A-Z]\d\d(?-i:_f)\d+(?:_|$))"  # in A01_f12, f12 is a field
        rf"(?P<plate>.+?)_(?P<well>[A-Z]{{1,2}}\d\d)(?:_s(?P<field>\d+?))?(?:_(?P<name>w\d+?))?(?:_?{UUID})?",
    ),
    Instrument("Well and channel names", r"(?P<well>[A-P]\d\d)[_-](?P<name>(?-i:ch?|d|w)\d)"),
    PLAIN_NAMES,
)

PLACEHOLDERS = {
    "plate": r"(?P<plate>[^/]+?)",
    "well": r"(?P<well>[A-Z]{1,2}[ _-]*\d{1,3}|r\d+c\d+)",
    "row": r"(?P<row>[A-Z]{1,2}|\d+)",
    "column": r"(?P<column>\d+)",
    "field": r"(?P<field>\d+)",
    "channel": r"(?P<name>[^/]+?)",
    "z": r"(?P<z>\d+)",
    "time": r"(?P<timepoint>\d+)",
}


def own_instrument(pattern: str) -> Instrument:
    """From a pattern such as "{plate}/{well}_pos{field}_{channel}.tif", matched at the end of a path. * is anything."""
    pieces, seen = [], set()
    for piece in re.split(r"(\{\w*\}|\*)", EXTENSION.sub("", pattern.removesuffix(".*"))):
        name = piece.strip("{}")
        if piece == "*":
            pieces.append("[^/]*?")
        elif not re.fullmatch(r"\{\w*\}", piece):
            pieces.append(re.escape(piece))
        elif name not in PLACEHOLDERS:
            raise UserError(
                f"config: plates.pattern has {piece}, but takes only: {listed(PLACEHOLDERS)}."
                f"{did_you_mean(name, PLACEHOLDERS)}"
            )
        else:
            pieces.append("[^/]+?" if name in seen else PLACEHOLDERS[name])
            seen.add(name)
    if "well" not in seen and not {"row", "column"} <= seen:
        raise UserError(
            'config: plates.pattern needs {well}, or {row} and {column}, as in "{well}_{field}_{channel}.tif".'
        )
    return Instrument("Your own pattern", "(?:.*/)?" + "".join(pieces))


def recognise(stem: str) -> Instrument | None:
    return next((instrument for instrument in INSTRUMENTS if instrument.parse(stem)), None)
