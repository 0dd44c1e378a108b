"""Diagrams to vectors, on a grid that is learnt from the training diagrams."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from topoplate.topology.curves import betti_curve, landscapes, silhouette
from topoplate.topology.diagrams import Diagram

LAYERS = 5


def persistence_image(bars: Diagram, births: NDArray, lifespans: NDArray, bandwidth: float) -> NDArray[np.float64]:
    """A Gaussian of unit mass on each bar, at the grid's points: lifespans by births."""

    def bumps(grid: NDArray, centres: NDArray) -> NDArray:
        return np.exp(-0.5 * ((grid[:, None] - centres) / bandwidth) ** 2)

    return bumps(lifespans, bars[:, 1] - bars[:, 0]) @ bumps(births, bars[:, 0]).T / (2 * np.pi * bandwidth**2)


class DiagramVectors(TransformerMixin, BaseEstimator):
    """Takes an array of diagrams with a row for each sample. Each column gets its own grid and part of the vector."""

    def __init__(self, kind: str = "betti", resolution: int = 50, bandwidth: float = 1.0) -> None:
        self.kind, self.resolution, self.bandwidth = kind, resolution, bandwidth

    def grids(self, diagrams: Sequence[Diagram]) -> list[NDArray]:
        bars = np.vstack(diagrams)
        births, deaths = (bars if len(bars) else np.array([[0.0, 1.0]])).T
        if self.kind == "image":
            return [np.linspace(values.min(), values.max(), self.resolution) for values in (births, deaths - births)]
        return [np.linspace(births.min(), deaths.max(), self.resolution + 2)[1:-1]]  # all curves are 0 at the ends

    def vector(self, bars: Diagram, grids: list[NDArray]) -> NDArray:
        if self.kind == "image":
            return persistence_image(bars, grids[0], grids[1], self.bandwidth).ravel()
        if self.kind == "landscape":
            return landscapes(bars, grids[0], LAYERS).ravel()
        return {"betti": betti_curve, "silhouette": silhouette}[self.kind](bars, grids[0])

    def fit(self, diagrams: NDArray, labels: NDArray | None = None) -> DiagramVectors:
        self.grids_ = [self.grids(list(column)) for column in diagrams.T]
        return self

    def transform(self, diagrams: NDArray) -> NDArray:
        return np.array(
            [np.concatenate(list(map(self.vector, row, self.grids_, strict=True))) for row in diagrams], np.float32
        )
