"""Objects drawn on their images, and how the threshold tunes itself."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator
from numpy.typing import NDArray
from PIL import Image

from topoplate.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION, panels, short
from topoplate.files import replacing
from topoplate.plates.pixels import Labels, square
from topoplate.settings import Config
from topoplate.spots.detection import Response, label_objects
from topoplate.spots.search import detector_of

MOST_IN_MONTAGE = 6
RECALLS = np.geomspace(1, 4, 9)
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PINK, SKY)
PLAUSIBILITY = ScalarMappable(LogNorm(0.01, 1, clip=True), colormaps["RdYlBu"].with_extremes(bad=GREY))
CONFLICT = ScalarMappable(Normalize(0, 1), colormaps["cool"].with_extremes(bad=GREY))
Detected = Callable[[str], tuple[Response, Labels]]


def overlay(response: Response, labels: Labels, values: pd.Series, scale: ScalarMappable, filled: NDArray) -> NDArray:
    """Every object is outlined in its colour, and some are filled."""
    low, high = np.quantile(response.image, [0.01, 0.9995])
    picture = np.dstack([((response.image - low) * (215 / max(high - low, 1e-9))).clip(0, 255).astype(np.uint8)] * 3)
    inner = cv2.erode((labels > 0).view(np.uint8), square(max(labels.shape) / 300)) > 0
    painted = (labels > 0) & (~inner | np.append(False, filled)[labels])
    picture[painted] = scale.to_rgba(np.ma.masked_invalid(values.to_numpy(float)), bytes=True)[labels[painted] - 1, :3]
    return picture


def painted(found: tuple[Response, Labels], objects: pd.DataFrame, column: str) -> NDArray:
    if column == "conflict":
        return overlay(*found, objects[column], CONFLICT, np.ones(len(objects), bool))
    values = objects[column].mask(objects["verdict"] == "noise")
    return overlay(*found, values, PLAUSIBILITY, objects["specific"].to_numpy(bool))


def write_overlays(detected: Detected, images: pd.DataFrame, objects: pd.DataFrame, column: str, folder: Path) -> None:
    for name in images["image"]:
        with replacing(folder / f"{name}.png") as draft:
            Image.fromarray(painted(detected(name), objects[objects["image"] == name], column)).save(
                draft, compress_level=1
            )


def montage(
    detected: Detected, images: pd.DataFrame, objects: pd.DataFrame, column: str
) -> tuple[Figure, pd.DataFrame]:
    shown = images.head(MOST_IN_MONTAGE)
    across = 3 if len(shown) in (3, 5, 6) else min(2, len(shown))
    figure, grid = panels(down := -(-len(shown) // across), across, down * min(4, 6.9 / across + 0.3) + 0.7)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, row in zip(grid.flat, shown.itertuples(), strict=False):
        axes.imshow(painted(detected(row.image), objects[objects["image"] == row.image], column))
        specific = "?" if pd.isna(row.specific) else int(row.specific)
        axes.set_title(f"{short(row.label or row.image, 18)}: {specific} of {row.objects} specific")
    title = "Conflict" if column == "conflict" else f"Plausibility under {short(column.removeprefix('plausibility_'))}"
    scale = CONFLICT if column == "conflict" else PLAUSIBILITY
    figure.colorbar(scale, ax=grid, location="bottom", shrink=0.4, aspect=35, pad=0.02, label=title, format="%g")
    return figure, shown[["path", "label", "objects", "specific"]]


def scaling_plot(
    detected: Detected, images: pd.DataFrame, shown: pd.DataFrame, settings: Config
) -> tuple[Figure, pd.DataFrame]:
    figure, ((tuning, counts),) = panels(1, 2, 3)
    tuned, detector = images.dropna(subset="z"), detector_of(settings)
    kurtoses = np.geomspace(*(np.quantile(tuned["kurtosis"], [0, 1]) * [0.7, 1.4] if len(tuned) else (1, 100)))
    tuning.plot(kurtoses, kurtoses**0.25 / detector.recall, color=GREY, linewidth=0.8)
    for number, (label, own) in enumerate(tuned.groupby("label")):
        colour = COLOURS[number % len(COLOURS)]
        tuning.plot(own["kurtosis"], own["z"], "o", markersize=3, color=colour, label=f" {short(label or 'no label')}")
        for name in shown["image"][shown["label"] == label].iloc[: 2 if number < len(COLOURS) else 0]:
            response = detected(name)[0]
            found = [label_objects(response, replace(detector, recall=recall)).max() for recall in RECALLS]
            counts.plot(RECALLS, found, color=colour, linewidth=0.8)
    counts.axvline(detector.recall, color=GREY, linewidth=0.8)
    tuning.set(xscale="log", xlabel="Excess kurtosis of the image's curvature", ylabel="Threshold, z")
    counts.set(xlabel="spots.recall", ylabel="Objects")
    counts.set_yscale("asinh", linear_width=10, subs=(1, 2, 5))
    counts.yaxis.set_major_locator(FixedLocator([0, *np.outer(10 ** np.arange(1, 6), [1, 2, 5]).flat]))
    counts.set_ylim(0, 1.5 * max(counts.dataLim.y1, 1))
    tuning.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in (tuning.xaxis, counts.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    if len(tuned):
        figure.legend(loc="outside lower center", ncols=5)
    return figure, images[["path", "label", "kurtosis", "z", "objects"]]
