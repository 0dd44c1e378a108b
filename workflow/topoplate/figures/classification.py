"""The benchmark's scores and confusion matrices."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from topoplate.baselines import BASELINES, MAJORITY
from topoplate.figures.style import BLUE, GREY, VERMILION, panels, short

CONFUSED = ("selected", "topology", "count_area")
MARKERS: tuple[dict[str, object], ...] = ({"markersize": 4}, {"markersize": 4, "markerfacecolor": "white"})
MOST_ANNOTATED = 12  # labels


def headlines(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["classifier"].isin(["selected", MAJORITY])]


def score_plot(scores: pd.DataFrame, legend: str = "nuclei from {}") -> tuple[Figure, pd.DataFrame]:
    rows = headlines(scores)
    names, sources = list(rows["features"].unique()), rows.groupby("source", sort=False)
    figure, ((axes,),) = panels(1, 1, (0.1 + 0.1 * len(sources)) * len(names) + 0.9, 5)
    for number, (source, own) in enumerate(sources):
        for row in own.itertuples():
            colour = VERMILION if row.features == "selected" else GREY if row.features in BASELINES else BLUE
            place = names.index(row.features) + 0.32 * (number - (len(sources) - 1) / 2)
            axes.hlines(place, row.balanced_accuracy_low, row.balanced_accuracy_high, color=colour, linewidth=1)
            axes.plot(row.balanced_accuracy, place, "o", color=colour, clip_on=False, **MARKERS[number])
        axes.plot([], [], "o", color="black", label=legend.format(source), **MARKERS[number])
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Balanced accuracy, with 95% interval")
    axes.grid(axis="x", color="#e5e5e5")
    figure.legend(loc="outside lower right", ncols=2)
    return figure, rows


def confusion_matrices(predictions: pd.DataFrame, confused: Sequence[str] = CONFUSED) -> tuple[Figure, pd.DataFrame]:
    rows = headlines(predictions)
    labels = sorted({*rows["label"].unique(), *rows["predicted"].unique()})
    shown = [name for name in confused if name in set(rows["features"])]
    names = [short(label, 20) for label in labels]
    sources = list(rows["source"].unique())
    figure, grid = panels(
        len(sources), len(shown), 2.35 * len(sources) + 0.04 * max(map(len, names)) + 0.6, 2.1 * len(shown) + 0.9
    )
    tables = []
    for axes, (source, features) in zip(grid.flat, product(sources, shown), strict=True):
        own = rows[(rows["source"] == source) & (rows["features"] == features)]
        counts = pd.crosstab(own["label"], own["predicted"]).reindex(index=labels, columns=labels, fill_value=0)
        shares = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(labels) <= MOST_ANNOTATED:
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.55 else "black"
                axes.text(column, row, count, ha="center", va="center", color=colour, size=min(8, 45 / len(labels)))
        size = min(8, 110 / len(labels))
        axes.set_xticks(
            range(len(labels)),
            names if source == sources[-1] else [""] * len(labels),
            rotation=45,
            ha="right",
            size=size,
        )
        axes.set_yticks(range(len(labels)), names if features == shown[0] else [""] * len(labels), size=size)
        axes.set(title=f"{source}: {features}", ylabel="True label" if features == shown[0] else "")
        tables.append(counts.stack().rename("samples").reset_index().assign(source=source, features=features))
    figure.supxlabel("Predicted", size=8)
    return figure, pd.concat(tables)
