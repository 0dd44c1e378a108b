"""Compute the feature set of giotto-tda. This runs on Python 3.12 and NumPy 1, and imports nothing of topoplate."""

import json
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import h5py
import numpy as np
from gtda.diagrams import Amplitude, HeatKernel, PersistenceEntropy
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

CLOUD_FILTRATIONS, IMAGE_FILTRATIONS = ("contour", "resize"), ("shape", "texture")
GRIDLESS_METRICS, GRID_METRICS = ("bottleneck", "wasserstein"), ("landscape", "betti", "silhouette")
HEAT_BINS = 16


def to_giotto_diagram(bars_by_dimension: list[NDArray]) -> NDArray:
    """Return (birth, death, dimension) rows for one sample. A zero-length bar keeps every dimension present."""
    padded = [np.vstack([bars, [0, 0]]) for bars in bars_by_dimension]
    return np.vstack([np.insert(bars, 2, dimension, axis=1) for dimension, bars in enumerate(padded)])[None]


@cache
def fit_transformers() -> dict[str, TransformerMixin]:
    """giotto-tda takes its grids from the training diagrams. Fitted to one unit bar, they depend on no data."""
    transformers = {"entropy": PersistenceEntropy(nan_fill_value=0), "heat": HeatKernel(1 / HEAT_BINS, HEAT_BINS)}
    transformers |= {metric: Amplitude(metric, order=None) for metric in GRIDLESS_METRICS + GRID_METRICS}
    unit_diagram = to_giotto_diagram([np.array([[0.0, 1.0]])] * 2)
    return {name: transformer.fit(unit_diagram) for name, transformer in transformers.items()}


def compute_features(diagrams: Mapping[str, NDArray], grid_radius: float) -> dict[str, float]:
    """Return one field's features by column name. The clouds' radii are divided by `grid_radius`."""
    transformers = fit_transformers()
    features: dict[str, float] = {}
    for filtration in CLOUD_FILTRATIONS + IMAGE_FILTRATIONS:
        is_cloud = filtration in CLOUD_FILTRATIONS
        scale = grid_radius if is_cloud else 1
        diagram = to_giotto_diagram([diagrams[f"{filtration}_h{dimension}"][:] / scale for dimension in (0, 1)])
        names = ("entropy", *GRIDLESS_METRICS, *(GRID_METRICS if is_cloud else ()))
        values = {name: transformers[name].transform(diagram)[0] for name in names}
        if is_cloud:
            heat = transformers["heat"].transform(diagram)[0][:, ::-1]  # its first row is the highest death
            for birth, death in zip(*np.triu_indices(HEAT_BINS, 1), strict=True):  # the other half mirrors this one
                values[f"heat_{birth:02d}_{death:02d}"] = heat[:, death, birth]
        for dimension in (0, 1):
            features |= {f"{filtration}_h{dimension}_{name}": pair[dimension] for name, pair in values.items()}
    return features


def write_vectors(index_path: str, output_path: str) -> None:
    """Write a row for each field of the index, in its order."""
    index, rows = json.loads(Path(index_path).read_text(encoding="utf-8")), []
    for _, store_path, keys in index["batches"]:
        with h5py.File(store_path, "r", locking=False) as store:
            for key in keys:
                features = compute_features(store[key], index["grid_radius"])
                rows.append(np.fromiter(features.values(), np.float32))
    np.savez(output_path, values=np.stack(rows), columns=list(features))


if __name__ == "__main__":
    sys.stderr = Path(snakemake.log[0]).open("w", buffering=1, encoding="utf-8")  # noqa: SIM115
    write_vectors(snakemake.input.fields, snakemake.output.vectors)
