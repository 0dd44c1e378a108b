"""The user's labels: a sheet of crops, or of places in the movies."""

import pandas as pd

from topoplate.errors import UserError, did_you_mean, listed
from topoplate.settings import Config
from topoplate.tables.columns import column_named, converted, read_table, whole_numbers
from topoplate.tables.file_lists import filled, names_in, read_file_list

# In the order in which a cell goes through them. A label may be cut short, as "meta" is.
CYCLE = (
    *("interphase", "g1", "s", "g2", "prophase", "prometaphase", "metaphase", "mitosis"),
    *("earlyanaphase", "anaphase", "lateanaphase", "telophase", "cytokinesis"),
)


def listed_crops(settings: Config) -> pd.DataFrame:
    """path, index, label, group and frame."""
    table = read_file_list(settings["crops"], settings.get("index"))
    rows = table[["path", "index"]].assign(label=names_in(table, settings["label"], "phases.label"), frame=0)
    by_time, grouping = settings["split"] == "time", settings.get("group_by", "group")
    if by_time:
        rows["frame"] = whole_numbers(names_in(table, "frame", "the column that phases.split needs"))
    if not by_time and "group_by" not in settings and not column_named(grouping, table):
        raise UserError(
            "config: phases.group_by must name the column that tells which crops show one nucleus, or the scores would "
            f'flatter. If every crop is of a different nucleus, use "path". The sheet has: {listed(table)}.'
        )
    has_groups = "group_by" in settings or column_named(grouping, table)
    rows["group"] = names_in(table, grouping, "phases.group_by") if has_groups else rows["path"]
    return rows[rows["label"] != ""]


def coordinates(values: pd.Series) -> pd.Series:
    def convert(text: str) -> float:
        if not pd.notna(number := pd.to_numeric(text, errors="coerce")) or abs(number) > 1e6:
            raise UserError(f'{values.name} is "{text}", but must be a number of pixels.')
        return float(number)

    return converted(values, convert)


def listed_places(settings: Config, movies: list[str]) -> pd.DataFrame:
    """movie, frame (from 0), x, y and label; and group, if the config names a column for it."""
    table = read_table(settings["labels"], ["frame", "x", "y"])
    labels = names_in(table, settings["label"], "phases.label")
    table = table[labels != ""]
    if "movie" not in table and len(movies) > 1:
        raise UserError(f"phases.labels needs a column called movie, with one of: {listed(movies)}.")

    def known(name: str) -> str:
        if not (found := [movie for movie in movies if name in (movie, f"{movie}.tif", f"{movie}.tiff")]):
            raise UserError(f'there is no movie "{name}", only: {listed(movies)}.{did_you_mean(name, movies)}')
        return found[0]

    rows = table[["x", "y"]].apply(coordinates).assign(label=labels[table.index])
    rows["movie"] = converted(filled(table["movie"]), known) if "movie" in table else movies[0]
    rows["frame"] = whole_numbers(table["frame"]) - settings["first_frame"]
    if "group_by" in settings and ("crops" not in settings or column_named(settings["group_by"], table)):
        rows["group"] = filled(names_in(table, settings["group_by"], "phases.group_by"))
    return rows


def cycle_of(labels: list[str], order: list[str] | None) -> list[str]:
    """The labels that cells go through in turn, from the resting one. Any other, such as death, has no place."""
    if order:
        if unknown := [name for name in order if name not in labels]:
            raise UserError(f'config: phases.order has "{unknown[0]}", but the labels are: {listed(labels)}.')
        return order
    plain = {label: "".join(filter(str.isalnum, label.casefold())) for label in labels}
    starts = {label: [n for n, name in enumerate(CYCLE) if name.startswith(plain[label])] for label in labels}
    places = {label: own[0] for label, own in starts.items() if own and plain[label]}
    if {0, 1} & set(places.values()) and len(set(places.values())) == len(places) > len(labels) / 2:
        return sorted(places, key=places.__getitem__)
    raise UserError(f"config: phases.order must give the order of {listed(labels)}, with the resting phase first.")
