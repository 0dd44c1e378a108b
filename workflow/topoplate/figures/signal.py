"""Which diagrams, dimensions and scales carry the signal."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.style import DIMENSION_COLOURS, GREY, panels

SCALES = {
    "contour": "contour: radius, {}",
    "resize": "resize: radius, {}",
    "shape": "shape: distance, {}",
    "texture": "texture: bright to dim",
}


def band_name(diagram: str, start: float, end: float) -> str:
    if np.isnan(start):
        return "all"
    low, high = (abs(end), -start) if diagram == "texture" else (start, end)
    return f"> {low:.3g}" if high == np.inf else f"< {high:.3g}" if low == -np.inf else f"{low:.3g} to {high:.3g}"


def signal_figure(signal: pd.DataFrame, chance: float, unit: str) -> Figure:
    figure, grid = panels(2, len(SCALES), 4)
    reach = 1.05 * max(signal[["difference", "difference_low", "difference_high"]].abs().max().max(), 0.05)
    for (alone, added), (diagram, title) in zip(grid.T, SCALES.items(), strict=True):
        dimensions = signal[signal["diagram"] == diagram].groupby("dimension")
        for shift, colour, (dimension, own) in zip((-0.15, 0.15), DIMENSION_COLOURS, dimensions, strict=True):
            places = np.arange(len(own)) + shift
            alone.plot(places, own["alone"], "o", color=colour, markersize=3, label=dimension.upper(), clip_on=False)
            added.plot(places, own["difference"], "o", color=colour, markersize=3)
            added.vlines(places, own["difference_low"], own["difference_high"], color=colour, linewidth=0.8)
        names = [band_name(diagram, row.start, row.end) for row in own.itertuples()]
        for axes, level, limits in ((alone, chance, (0, 1)), (added, 0, (-reach, reach))):
            axes.axhline(level, color=GREY, linewidth=0.5)
            axes.axvline(0.5, color="#e5e5e5", linewidth=0.8)
            axes.set_xticks(range(len(names)), names if axes is added else [""] * len(names), rotation=60, ha="right")
            axes.set_ylim(limits)
        alone.set_title(title.format(unit))
    grid[0, 0].set_ylabel("Balanced accuracy alone")
    grid[1, 0].set_ylabel("Added to count and area")
    grid[0, 0].legend(loc="upper right", ncols=2, handletextpad=0, columnspacing=0.5)
    return figure
