"""A disc and an annulus, whose one difference is a loop."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.exhibits import Shown
from topoplate.figures.style import BLUE, DIMENSION_COLOURS, GREY, panels
from topoplate.paper.material import Material
from topoplate.paper.three_points import squared_bars
from topoplate.topology.curves import landscapes, silhouette

LAYERS, RESOLUTION = 3, 100


def rings(material: Material) -> dict[str, NDArray]:
    """Points spread evenly between each inner radius and 1."""
    random, count, clouds = np.random.default_rng(material.seed), material.entry["count"], {}
    for inner in material.entry["inner_radii"]:
        points = np.sqrt(random.uniform(inner**2, 1, count)) * np.exp(2j * np.pi * random.random(count))
        clouds[f"Annulus from {inner:g}" if inner else "Disc"] = np.column_stack([points.real, points.imag])
    return clouds


def ring_diagrams(material: Material) -> Shown:
    clouds = rings(material)
    figure, grid = panels(len(clouds), 2, 2.5 * len(clouds), 5.4)
    tables = []
    for (left, right), (name, points) in zip(grid, clouds.items(), strict=True):
        left.scatter(*points.T, s=5, color=BLUE, linewidths=0)
        left.set(title=name, xlabel="x", ylabel="y", xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal")
        tables.append((bars := squared_bars(points)).assign(cloud=name))
        top = 1.15 * bars["death"][np.isfinite(bars["death"])].max()
        for dimension, own in bars.groupby("dimension"):
            colour = DIMENSION_COLOURS[dimension]
            right.scatter(
                own["birth"],
                own["death"].clip(upper=top),
                s=9,
                color=colour,
                alpha=0.7,
                linewidths=0,
                label=f"H{dimension}",
            )
        right.plot([0, top], [0, top], color=GREY, linewidth=0.5)
        right.axhline(top, color=GREY, linewidth=0.5, linestyle="--")
        right.text(top / 2, top, "∞", ha="center", va="bottom")
        right.set(xlabel="Birth (squared radius)", ylabel="Death (squared radius)", aspect="equal")
        right.legend(loc="lower right", markerscale=2)
    table = pd.concat(tables)
    loops = table[table["dimension"] == 1].groupby("cloud", sort=False)["death"].max()
    caption = (
        f"{material.entry['count']} random points of each shape, and the diagram of their alpha complex. A point is a "
        "piece (H0) or a loop (H1); the further from the diagonal, the more pronounced. The axes differ between rows. "
        f"The last loop dies at: {'; '.join(f'{name.lower()}, {death:.3f}' for name, death in loops.items())}."
    )
    return Shown(table, caption, figure)


def ring_landscapes(material: Material) -> Shown:
    clouds = rings(material)
    figure, grid = panels(len(clouds), 4, 1.9 * len(clouds))
    tables = []
    for row, (name, points) in zip(grid, clouds.items(), strict=True):
        bars = squared_bars(points).query("death < inf")
        for dimension, (layered, mean) in enumerate(zip(row[:2], row[2:], strict=True)):
            own = bars.loc[bars["dimension"] == dimension, ["birth", "death"]].to_numpy()
            scale = np.linspace(0, own.max(initial=0), RESOLUTION)
            curves = {f"landscape_{k}": layer for k, layer in enumerate(landscapes(own, scale, LAYERS), 1)}
            for k, (layer, line) in enumerate(zip(curves.values(), ("-", "--", ":"), strict=True), 1):
                layered.plot(scale, layer, line, linewidth=1, label=f"k = {k}")
            curves["silhouette"] = silhouette(own, scale)
            mean.plot(scale, curves["silhouette"], color="black", linewidth=1)
            for axes, title in ((layered, "landscapes"), (mean, "silhouette")):
                axes.set(title=f"H{dimension} {title}", xlabel="Squared radius", ylim=(0, None))
                axes.locator_params(nbins=3)
            tables.append(pd.DataFrame({"cloud": name, "dimension": dimension, "squared_radius": scale} | curves))
        row[0].set_ylabel(f"{name}\nHeight (squared radius)")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=LAYERS)
    caption = (
        f"The diagrams of {material.entry['count']} random points as curves of {RESOLUTION} samples. Each bar is a "
        "tent half as high as it is long; landscape k is the k-th highest tent, and the silhouette is their mean. "
        "A hole shows as an H1 landscape that stands far above the next."
    )
    return Shown(pd.concat(tables), caption, figure)
