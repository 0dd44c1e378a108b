"""Plates as people name them, and as our files do."""

import hashlib
import re
from collections.abc import Collection, Mapping

from topoplate.errors import UserError, listed
from topoplate.tables.cells import caseless

PlateAliases = Mapping[str, Collection[str]]  # each plate's other names, such as its barcode


def plates_called(text: str, plates: PlateAliases) -> list[str]:
    """Exact names come first, then any letter case, other names, and numbers that have lost their leading zeros."""

    def number(name: str) -> str | None:
        return match[1] if (match := re.fullmatch(r"0*(\d+)(\.0)?", name)) else None

    if text in plates:
        return [text]
    alike = [plate for plate in plates if caseless(plate) == caseless(text)]
    if not alike and (aliased := [p for p, names in plates.items() if caseless(text) in map(caseless, names)]):
        return aliased  # one plate may have been measured twice
    if not alike and number(text):
        alike = [plate for plate, names in plates.items() if number(text) in map(number, (plate, *names))]
    if len(alike) > 1:
        raise UserError(f'plate "{text}" could be any of {listed(alike)}. Write the name in full, as text.')
    return alike


def plate_id(plate: str) -> str:
    """A name that is safe in a path, a wildcard and a shell. Most plates keep their own."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "_", plate).strip("._-")[:80]
    return plate if safe == plate else f"{safe or 'plate'}-{hashlib.sha256(plate.encode()).hexdigest()[:6]}"


def get_mask_path(plate: str, plate_id: str, key: str) -> str:
    """The directory has the plate's name, unless that name could leave the parent directory or be hidden in it."""
    is_safe = re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,79}", plate)
    return f"{plate if is_safe else plate_id}/{key}.tif"
