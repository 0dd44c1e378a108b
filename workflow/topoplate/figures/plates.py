"""Plates at a glance: heat maps of wells, and a montage of outlined fields."""

from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from topoplate.figures.style import ORANGE, WIDTH, YELLOW, panels, scale_bar, short, show_image
from topoplate.plates.pixels import Image, Labels, outlines_apart
from topoplate.plates.wells import FORMATS, ROWS, plate_format, position
from topoplate.stores import Record, Stores, fetch_records

MEASURES = {
    "nuclei": "Nuclei per field",
    "focus": "Focus (higher is sharper)",
    "saturated": "Share of pixels saturated",
    "debris": "Share of labelled area that is debris",
}
MONTAGE_FIELDS, MONTAGE_COLUMNS = 12, 4


def heat_maps(quality: pd.DataFrame, measure: str) -> tuple[Figure, pd.DataFrame]:
    if measure == "focus":
        quality = quality.assign(focus=quality["focus"].mask(quality["nuclei"] == 0))  # noise would look sharp
    wells = quality.groupby(["plate", "well"])[measure].mean().reset_index()
    return plate_maps(wells, measure, MEASURES[measure])[0], wells


def plate_maps(wells: pd.DataFrame, measure: str, title: str) -> tuple[Figure, dict[str, Axes]]:
    """A heat map for each plate."""
    plates = wells.groupby("plate")
    columns = min(len(plates), 2 if len(plates) <= 4 else 4)
    rows, panel = -(-len(plates) // columns), min(3.2, (WIDTH - 0.8) / columns)
    figure, grid = panels(rows, columns, max(2.4, rows * (0.7 * panel + 0.35) + 0.2), columns * panel + 0.8)
    highest = wells[measure].max()
    for axes, (plate, own) in zip(grid.flat, plates, strict=False):
        values = np.full(FORMATS[plate_format(list(own["well"]))], np.nan)
        for well, value in zip(own["well"], own[measure], strict=True):
            values[tuple(np.subtract(position(well), 1))] = value
        shown = axes.imshow(values, cmap="viridis", vmin=0, vmax=highest if highest > 0 else 1)
        step = len(values) // 8 * (1 if columns < 3 else 2)
        axes.set_xticks(range(0, values.shape[1], step), range(1, values.shape[1] + 1, step))
        axes.set_yticks(range(0, len(values), step), ROWS[: len(values) : step])
        axes.set(title=short(plate), facecolor="#eeeeee")
        axes.tick_params(length=0, labelsize=6)
        axes.spines[:].set_visible(False)
    for axes in grid.flat[len(plates) :]:
        axes.set_axis_off()
    figure.colorbar(shown, ax=grid, label=title, aspect=15 * rows, ticks=MaxNLocator(5))
    return figure, dict(zip(plates.groups, grid.flat, strict=False))


def outlines_of(labels: Labels, colour: str) -> LineCollection:
    """Each nucleus's own outline, so that splits show."""
    closed = [np.vstack([contour[:, 0], contour[0]]) for contour in outlines_apart(labels, cv2.RETR_LIST)]
    return LineCollection(closed, colors=colour, linewidths=0.35, rasterized=True)


def montage_fields(quality: pd.DataFrame) -> pd.DataFrame:
    """One field of each kind of flag, then fields from the emptiest to the most crowded."""
    stained = quality[quality["nuclei"].notna()].sort_values("nuclei", kind="stable")
    flagged = stained[stained["flags"] != ""].drop_duplicates("flags")[:MONTAGE_COLUMNS]
    others = stained[stained["flags"] == ""]
    others = others if len(others) else stained.drop(index=flagged.index)
    spread = np.linspace(0, len(others) - 1, min(len(others), MONTAGE_FIELDS - len(flagged))).round().astype(int)
    return pd.concat([flagged, others.iloc[spread]])


def overview_picture(record: Record) -> Image:
    """From 0 for black to 1 for white."""
    return (record.arrays["overview"].astype(np.float32) / record.facts.get("usual_brightness", 1) + 0.1) / 1.9


def montage(
    quality: pd.DataFrame, truths: Stores, picture: Callable[[str, Record], Image] | None = None
) -> tuple[Figure, pd.DataFrame]:
    """Over the stain, or over the `picture` of each plate id and record."""
    chosen = montage_fields(quality)
    records = fetch_records(truths, zip(chosen["plate_id"], chosen["key"], strict=True))
    columns = min(len(chosen), MONTAGE_COLUMNS)
    rows, panel = -(-len(chosen) // columns), min(3.6, WIDTH / columns)
    figure, grid = panels(rows, columns, rows * (panel + 0.25) + 0.2, columns * panel)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, field in zip(grid.flat, chosen.itertuples(), strict=False):
        record = records[field.plate_id, field.key]
        labels = record.arrays["labels"]
        shown = picture(field.plate_id, record) if picture else overview_picture(record)
        show_image(axes, shown, labels.shape, vmin=0, vmax=1)
        axes.add_collection(outlines_of(labels, YELLOW if picture else ORANGE), autolim=False)
        scale_bar(axes, labels.shape[1], record.facts["pixel_size_um"])
        flags = f" ({field.flags})" if field.flags else ""
        axes.set_title(f"{short(field.plate, 20)} {field.key}\nnuclei: {field.nuclei:.0f}{flags}", size=7)
    return figure, chosen[["plate", "well", "field", "nuclei", "flags"]]
