"""The smallest example of a filtration: three points."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon
from numpy.typing import NDArray

from topoplate.exhibits import Shown
from topoplate.figures.style import BLUE, DIMENSION_COLOURS, ORANGE, SKY, panels
from topoplate.paper.material import Material
from topoplate.topology.diagrams import alpha_diagrams

Simplex = tuple[int, ...]


def sides(corners: NDArray) -> list[float]:
    return sorted(float(np.hypot(*(one - other))) for one, other in combinations(corners, 2))


def rips_value(corners: NDArray) -> float:
    return max(sides(corners), default=0)


def cech_value(corners: NDArray) -> float:
    """The radius of the smallest disc that holds them: the circumcircle's only if the triangle is acute."""
    if len(corners) == 3:
        a, b, c = sides(corners)
        if a**2 + b**2 > c**2:
            return float(a * b * c / (2 * abs(np.linalg.det(corners[1:] - corners[0]))))
    return rips_value(corners) / 2


def draw_complex(axes: Axes, points: NDArray, simplices: list[Simplex], radius: float) -> None:
    for number, point in enumerate(points):
        axes.add_patch(Circle(point, radius, color=SKY, alpha=0.2, linewidth=0))
        axes.annotate(
            f"x{number}",
            point,
            (0, 4 if point[1] > points[:, 1].mean() else -10),
            textcoords="offset points",
            ha="center",
        )
    for simplex in simplices:
        corners = points[list(simplex)]
        if len(simplex) == 3:
            axes.add_patch(Polygon(corners, color=ORANGE, alpha=0.7, linewidth=0))
        else:
            axes.plot(*corners.T, "o-", color=BLUE, markersize=3, linewidth=1.2)


def complexes(material: Material) -> Shown:
    points = np.array(material.entry["points"], float)
    simplices = [simplex for size in (1, 2, 3) for simplex in combinations(range(3), size)]
    table = pd.DataFrame({"simplex": [" ".join(f"x{corner}" for corner in simplex) for simplex in simplices]})
    table["rips"], table["cech"] = ([value(points[list(s)]) for s in simplices] for value in (rips_value, cech_value))
    figure, grid = panels(2, table["cech"].nunique(), 3.5)
    margin = 1.05 * table["cech"].max()
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    for axes in grid.flat:
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        axes.set_axis_off()
    for row, (column, name, reach) in zip(grid, (("rips", "Rips", 0.5), ("cech", "Čech", 1)), strict=True):
        for axes, scale in zip(row, np.unique(table[column]), strict=False):
            present = [simplex for simplex, born in zip(simplices, table[column], strict=True) if born <= scale]
            draw_complex(axes, points, present, reach * scale)
            axes.set_title(f"{name}, ε = {scale:.3g}")
    caption = (
        "Each panel is a scale ε at which the complex of three points changes. Rips joins points at most ε apart, and "
        "fills the triangle as soon as its edges are there. Čech grows discs of radius ε, and fills it only when all "
        f"three meet, at {table['cech'].iloc[-1]:.3g}. The discs drawn for Rips have radius ε/2."
    )
    return Shown(table, caption, figure)


def squared_bars(points: NDArray) -> pd.DataFrame:
    """In squared radii, as the dissertation draws them, and with the piece that never dies."""
    bars = [(dimension, *bar**2) for dimension, own in enumerate(alpha_diagrams(points)) for bar in own]
    table = pd.DataFrame([*bars, (0, 0, np.inf)], columns=["dimension", "birth", "death"])
    return table.sort_values(["dimension", "death"], ignore_index=True)


def barcode(material: Material) -> Shown:
    bars = squared_bars(np.array(material.entry["points"], float))
    end = 1.2 * max(bars["death"][np.isfinite(bars["death"])], default=1)
    figure, ((axes,),) = panels(1, 1, 1.9, 3.5)
    for place, bar in enumerate(bars.itertuples()):
        death = min(bar.death, end)
        axes.hlines(place, bar.birth, death, color=DIMENSION_COLOURS[bar.dimension], linewidth=7)
        if death < bar.death:
            axes.plot(death, place, ">", color=DIMENSION_COLOURS[bar.dimension], markersize=12)
        axes.annotate(
            f"{bar.birth:.3g} to {bar.death:.3g}".replace("inf", "∞"),
            (death, place),
            (8, 0),
            textcoords="offset points",
            va="center",
        )
    axes.set_yticks(bars.index, [f"H{dimension}" for dimension in bars["dimension"]])
    axes.set(xlabel="Squared radius", xlim=(0, 1.25 * end), ylim=(-0.6, len(bars) - 0.4))
    caption = (
        "The barcode of the Čech filtration of three points. A bar runs from the squared radius at which a piece (H0) "
        "or a loop (H1) is born to that at which it dies."
    )
    return Shown(bars, caption, figure)
