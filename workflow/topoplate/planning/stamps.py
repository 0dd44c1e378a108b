"""Sizes and times of raw files, by which a change is noticed."""

import math
import os
import stat
from pathlib import Path

import pandas as pd

from topoplate.planning.sources import Source
from topoplate.settings import Config

MISSING, FORBIDDEN = "missing: there is no such file", "unreadable: no permission to read it"


def stamp(path: str, supplied: float | None) -> str:
    """Size and time of a file. One that a rule supplies has a stamp only once someone else has changed it."""
    try:
        facts = [os.stat(path)]  # noqa: PTH116 (pathlib doubles the time for a large study)
    except (FileNotFoundError, NotADirectoryError):
        return MISSING if supplied is None else ""
    except PermissionError:
        return FORBIDDEN
    if not facts[0].st_mode & stat.S_IROTH and not os.access(path, os.R_OK):
        return FORBIDDEN
    if stat.S_ISDIR(facts[0].st_mode):  # a Zarr array is a folder of files
        facts = [file.stat() for file in Path(path).rglob("*") if file.is_file()] or facts
    size, changed = facts[0].st_size, facts[0].st_mtime_ns
    if len(facts) > 1:
        size, changed = sum(fact.st_size for fact in facts), max(fact.st_mtime_ns for fact in facts)
    return "" if supplied is not None and changed <= supplied else f"{size} {changed}"


def stamps(images: pd.DataFrame, config: Config) -> pd.Series:
    source = Source.of(config)
    found: dict[str, str] = {}
    for plate, paths in images.groupby("plate_id")["path"]:
        supplied = None
        if name := source.receipt(plate):
            receipt = Path(config["results"], name)
            supplied = receipt.stat().st_mtime_ns if receipt.exists() else math.inf
        found |= {path: stamp(path, supplied) for path in paths.unique()}
    return images["path"].map(found)


def megapixels(images: pd.DataFrame) -> float:
    """Of a field, from the larger files' sizes, since no image is opened. It allows for compression by half."""
    sizes = pd.to_numeric(images["stamp"][:: 1 + len(images) // 1000].str.split().str[0], "coerce")
    shares = sizes / images["path"].map(images["path"].value_counts())[sizes.index]
    return float(max(1, shares.fillna(0).quantile(0.95) / 1e6))
