"""Where on the plates the effects lie, and what they do to the landscapes."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.plates import plate_maps
from topoplate.figures.style import BLUE, GREY, panels, short
from topoplate.plates.wells import position

MOST_CONDITIONS = 5
TITLES = {"h0": "H0: gaps between clusters", "h1": "H1: holes among nuclei"}


def distance_maps(wells: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    wells = wells[["plate", "well", "condition", "control", "distance"]]
    figure, plates = plate_maps(wells, "distance", "Distance from the plate's controls (SD)")
    for plate, controls in wells[wells["control"]].groupby("plate"):
        rows, columns = np.transpose([position(well) for well in controls["well"]]) - 1
        size = 800 / plates[plate].get_xlim()[1] ** 1.5
        plates[plate].scatter(columns, rows, s=size, facecolors="white", edgecolors="black", linewidths=0.4)
    return figure, wells


def landscape_figure(landscapes: pd.DataFrame, hits: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    """Each of the top conditions against the controls."""
    top = hits[:MOST_CONDITIONS]
    shown = landscapes[landscapes["control"] | landscapes["condition"].isin(top["condition"])]
    figure, grid = panels(len(TITLES), len(top), 3.6, 1.2 * len(top) + 1.2 if len(top) > 2 else 2.3 * len(top) + 0.6)
    for row, (dimension, title) in zip(grid, TITLES.items(), strict=True):
        curves = shown[shown["dimension"] == dimension]
        risen = curves["mean"] > 0.01 * curves["mean"].max()
        for axes, hit in zip(row, top.itertuples(), strict=True):
            treated = curves[~curves["control"] & (curves["condition"] == hit.condition)]
            for own, colour in ((curves[curves["control"]], GREY), (treated, BLUE)):
                axes.fill_between(own["radius"], own["low"], own["high"], color=colour, alpha=0.25, linewidth=0)
                axes.plot(own["radius"], own["mean"], color=colour, linewidth=1)
            axes.set_xlim(0, curves["radius"][risen].max() if risen.any() else None)
            axes.set_ylim(0, 1.05 * min(curves[["mean", "high"]].max(axis=None), 3 * curves["mean"].max()) or 1)
            axes.set_title(f"{short(hit.condition, 20)}\nq = {hit.q:.2g}" if dimension == "h0" else "")
        row[0].set_ylabel(title)
    figure.supxlabel(f"Radius ({landscapes['unit'].iloc[0]})", size=8)
    return figure, shown
