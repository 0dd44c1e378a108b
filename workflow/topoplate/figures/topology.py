"""Fields beside their persistence diagrams."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topoplate.figures.plates import overview_picture
from topoplate.figures.style import DIMENSION_COLOURS, GREY, ORANGE, panels, scale_bar, short, show_image
from topoplate.stores import Record, Stores, fetch_records

MOST_ROWS = 6
FILTRATIONS = {"contour": "Centroids: radius, {}", "shape": "Shape: distance, {}", "texture": "Texture: –brightness"}


def typical_fields(fields: pd.DataFrame) -> pd.DataFrame:
    """The field of median count of each kind, among those without a flag if there are any."""
    fields = fields[(fields["flags"] == "") | (fields["flags"] != "").groupby(fields["kind"]).transform("all")]
    fields = fields[fields["kind"] != ""] if (fields["kind"] != "").any() else fields
    kinds = fields.sort_values("nuclei", kind="stable").groupby("kind")
    return pd.concat([own.iloc[[len(own) // 2]] for _, own in kinds][:MOST_ROWS])


def draw_diagram(axes: Axes, record: Record, filtration: str) -> None:
    for dimension, colour in enumerate(DIMENSION_COLOURS):
        bars = record.arrays[f"{filtration}_h{dimension}"]
        axes.scatter(*bars.T, s=4, color=colour, alpha=0.6, linewidths=0, label=f"H{dimension}", rasterized=True)


def diagram_figure(chosen: pd.DataFrame, truths: Stores, diagrams: Stores) -> tuple[Figure, pd.DataFrame]:
    keys = list(zip(chosen["plate_id"], chosen["key"], strict=True))
    stains, records = fetch_records(truths, keys), fetch_records(diagrams, keys)
    figure, grid = panels(len(keys), 1 + len(FILTRATIONS), 1.85 * len(keys) + 0.5)
    for row, key, kind in zip(grid, keys, chosen["kind"], strict=True):
        stain = stains[key]
        shape = stain.arrays["labels"].shape
        show_image(row[0], overview_picture(stain), shape, vmin=0, vmax=1)
        row[0].scatter(*stain.arrays["nuclei"][:, :2].T, s=2, color=ORANGE, linewidths=0)
        row[0].set_title(f"{short(kind, 26)}\n{key[1]}", size=7)
        scale_bar(row[0], shape[1], stain.facts["pixel_size_um"])
        for axes, filtration in zip(row[1:], FILTRATIONS, strict=True):
            draw_diagram(axes, records[key], filtration)
    for column, title in zip(grid.T[1:], FILTRATIONS.values(), strict=True):
        limits = [limit for axes in column for limit in (*axes.get_xlim(), *axes.get_ylim())]
        span = min(limits), max(limits)
        for axes in column:
            axes.locator_params(nbins=4)
            axes.plot(span, span, color=GREY, linewidth=0.5)
            axes.set(xlim=span, ylim=span, ylabel="Death", aspect="equal")
        column[0].set_title(title.format(records[keys[0]].facts["unit"]))
        column[-1].set_xlabel("Birth")
    grid[0, 1].legend(loc="lower right", markerscale=2.5)
    bars = [
        pd.DataFrame(bars, columns=["birth", "death"]).assign(plate=key[0], key=key[1], diagram=name)
        for key in keys
        for name, bars in records[key].arrays.items()
        if name.partition("_")[0] in FILTRATIONS
    ]
    return figure, pd.concat(bars)
