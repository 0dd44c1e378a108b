"""The paper's table and figures, and the atom grid."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topoplate.classification.label_scores import MEASURES
from topoplate.exhibits import Shown
from topoplate.figures.style import GREEN, VERMILION, panels
from topoplate.phases.benchmark import CODINGS, OWN_DESCRIPTORS
from topoplate.phases.descriptors import describe
from topoplate.phases.sparse_coding import TopographicSparseCoding
from topoplate.settings import Config

WITH, WITHOUT = "with the coding", "without"


def atom_plot(crops: np.ndarray, dictionary: Config, seed: int) -> tuple[Figure, pd.DataFrame]:
    coding = TopographicSparseCoding(**dictionary, rounds=100, random_state=seed)
    atoms, side = coding.fit(describe(crops, "pixels_256")).components_, coding.side
    peaks = np.abs(atoms).max(axis=1, keepdims=True).clip(1e-9)
    tiles = (atoms / peaks * (peaks / peaks.max()) ** 0.25).reshape(side, side, 16, 16)  # weak atoms show, but faintly
    framed = np.pad(tiles, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    figure, ((axes,),) = panels(1, 1, 4.6, 4.5)
    axes.imshow(np.hstack(np.hstack(framed)), cmap="gray", vmin=-1, vmax=1, interpolation="nearest")  # type: ignore[call-overload]
    axes.set_axis_off()
    return figure, pd.DataFrame(atoms).add_prefix("pixel_")


def mean_measures(labels: pd.DataFrame) -> pd.DataFrame:
    """The SVM's, over the phases, for each of the paper's descriptors with and without the topographic coding."""
    rows = labels[labels["classifier"] == "svm"].fillna({"precision": 0})  # of a phase that is never called
    names = rows["features"].str.partition("+")
    rows = rows.assign(descriptor=names[0], coding=names[2].map({"topographic": WITH, "": WITHOUT}))
    rows = rows[~rows["descriptor"].isin(OWN_DESCRIPTORS)]
    return rows.groupby(["descriptor", "coding"], sort=False)[list(MEASURES)].mean()


def draw_pair(axes: Axes, values: pd.DataFrame, title: str) -> None:
    for name, colour, marker in ((WITH, VERMILION, "o"), (WITHOUT, GREEN, "s")):
        axes.plot(values.index, values[name], marker=marker, markersize=3, color=colour, label=name)
    axes.set_title(title)
    axes.tick_params(axis="x", labelrotation=35)


def pair_panels(tables: dict[str, pd.DataFrame]) -> Figure:
    figure, grid = panels(rows := (len(tables) + 2) // 3, 3, 2.2 * rows + 0.3)
    for axes, (title, values) in zip(grid.flat, tables.items(), strict=False):
        draw_pair(axes, values, title)
        axes.sharey(grid[0, 0])
    for axes in grid.flat[len(tables) :]:
        axes.set_axis_off()
    grid[0, 0].autoscale()
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def by_descriptor(means: pd.DataFrame) -> Figure:
    return pair_panels({name: means.loc[name].T for name in means.index.unique("descriptor")})


def by_measure(means: pd.DataFrame) -> Figure:
    return pair_panels({name: means[name].unstack(sort=False) for name in MEASURES})


def by_coding(means: pd.DataFrame) -> Figure:
    figure, (row,) = panels(1, 2, 3)
    for axes, coding in zip(row, (WITH, WITHOUT), strict=True):
        own = means.xs(coding, level="coding")
        axes.plot(list(MEASURES), own.T.to_numpy(), marker="o", markersize=3, label=list(own.index))
        axes.set(title=coding, ylim=(means.min().min() - 0.02, 1.005))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def error_rates(entry: Config, scores: pd.DataFrame) -> pd.DataFrame:
    rows = scores[scores["classifier"] == "svm"].set_index("features")
    names = {f"{entry['descriptor']}+{coding}": coding for coding in CODINGS} | {entry["descriptor"]: "none"}
    own = rows.loc[[name for name in names if name in rows.index], ["accuracy", "accuracy_high", "accuracy_low"]]
    table = (
        (100 * (1 - own)).set_axis(["error_percent", "low", "high"], axis=1).rename(names).reset_index(names="coding")
    )
    return (
        table.assign(published=table["coding"].map(entry["published"]).astype(float)) if entry["published"] else table
    )


def make_exhibit(entry: Config, scores: pd.DataFrame, labels: pd.DataFrame, split: str) -> Shown:
    top = scores.iloc[0]
    design = f"n = {top['samples']} nuclei in {top['groups']} groups, split by {split}."
    if entry["kind"] == "error_rates":
        caption = f"Errors of an RBF SVM on {entry['descriptor']} after each coding, with 95% intervals."
        return Shown(error_rates(entry, scores), f"{caption} Published values are of other data. {design}")
    means = mean_measures(labels)
    figure = {"by_descriptor": by_descriptor, "by_measure": by_measure, "by_coding": by_coding}[entry["kind"]](means)
    caption = (
        "An RBF SVM with and without topographic sparse coding: each phase against the rest, averaged over phases."
    )
    return Shown(means.reset_index(), f"{caption} {design}", figure)
