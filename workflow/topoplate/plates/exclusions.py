"""Every image that is left out, with its reason. One bad image takes its whole field with it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.places import FIELD
from topoplate.plates.sources.sidecars import index_entries


def wrong_sizes(images: pd.DataFrame) -> pd.Series:
    """A plate has a size if most of its images share one. Otherwise only a field's own images must agree."""
    size = images["width"].astype(int).astype(str) + " x " + images["height"].astype(int).astype(str)
    on_plate = size.groupby(images["plate_id"]).transform(lambda sizes: sizes.mode()[0])
    is_rule = (size == on_plate).groupby(images["plate_id"]).transform("mean") > 0.5
    expected = on_plate.where(is_rule, size.groupby([images[key] for key in FIELD]).transform("first"))
    return ("wrong size: " + size + " pixels, where the others have " + expected)[size != expected]


def faults_found(images: pd.DataFrame) -> pd.DataFrame:
    """From the planned images, joined with their checks."""
    problems = images["problem"].astype(object)
    if len(read := images[problems == ""]):
        zero = read["all_zero"].astype(bool)
        # No camera records nothing at all. Where most images are blank, though, they are what the user has.
        rare = zero.groupby([read["plate_id"], read["channel"]]).transform("mean") <= 0.5
        problems.update(wrong_sizes(read))
        problems[read.index[zero & rare]] = "filled with zeros: every pixel is 0"
    fields = [images[key] for key in FIELD]
    culprit = images["path"].where(problems != "").groupby(fields).transform("first").dropna()
    reasons = culprit.map(lambda path: f"another image of its field is bad: {Path(path).name}")
    reasons = problems[culprit.index].where(problems != "", reasons)
    return images.loc[culprit.index, ["path", *FIELD]].assign(reason=reasons, fault=True)


def never_written(index: Path, wells: set[str] | None, known: set[str]) -> Iterator[tuple[str, str]]:
    """Path and reason of what an instrument's index lists and the disk lacks."""
    for entry in index_entries(index):
        if wells is not None and entry.well not in wells:
            continue
        if not entry.file:
            yield str(index), f"missing: well {entry.well}, field {entry.field}: {entry.failure}"
        elif (name := Path(entry.file.replace("\\", "/")).name) not in known:
            yield str(index.parent / name), f"missing: {index.name} lists it, but {entry.failure or 'it is not there'}"


def list_exclusions(
    images: pd.DataFrame, planned: pd.DataFrame, indexes: Mapping[str, str], whole: bool
) -> pd.DataFrame:
    """`planned` were left out before any pixel was read. In a pilot (not `whole`) only the wells in use count."""
    absent: list[tuple[str, str]] = []
    for index, plate in indexes.items():
        own = images[images["plate"] == plate]
        left_out = planned["path"][planned["plate_id"].isin(own["plate_id"][:1])]
        known = {Path(path).name for path in (*own["path"], *left_out)}
        on_disk = known if whole else known | {path.name for path in Path(index).parent.rglob("*")}
        absent += never_written(Path(index), None if whole else set(own["well"]), on_disk)
    unwritten = pd.DataFrame(absent, columns=["path", "reason"]).assign(plate_id="", key="", fault=False)
    return pd.concat([planned, faults_found(images), unwritten]).drop_duplicates().sort_values(["path", "reason"])


def check_share(images: pd.DataFrame, excluded: pd.DataFrame, limit: float, table: str) -> None:
    """Stop when so many fields are faulty that something is wrong with the data as a whole."""
    faulty = excluded[excluded["fault"].astype(bool)]
    bad = set(zip(faulty["plate_id"], faulty["key"], strict=True))
    planned = set(zip(images["plate_id"], images["key"], strict=True))
    if len(bad) > limit * len(planned | bad) or planned <= bad:
        causes = faulty["reason"][~faulty["reason"].str.startswith("another image")]
        raise UserError(
            f"{len(bad)} of {len(planned | bad)} fields are excluded, and plates.max_excluded allows {limit:.0%}. "
            f'The commonest reason is "{causes.mode()[0]}"; {table} lists them all.'
        )
