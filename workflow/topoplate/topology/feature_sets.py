"""The feature sets, each a vector made from a field's stored diagrams. To add one, add a name and a vector here."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from topoplate.topology.curves import landscapes, silhouette
from topoplate.topology.signatures import signature, with_time
from topoplate.topology.statistics import NAMES, barcode_statistics

CLOUDS, IMAGES, DIMENSIONS = ("contour", "resize"), ("shape", "texture"), ("h0", "h1")
RESOLUTION, LAYERS = 200, 5
LANDSCAPE_STRIDE = 4  # landscapes are kept at every fourth grid point


def terms(letters: str) -> list[str]:
    return ["".join(word) for level in (1, 2, 3) for word in product(letters, repeat=level)]


def columns(filtrations: tuple[str, ...], kind: str, parts: list[str]) -> list[str]:
    return ["_".join(filter(None, (name, h, kind, part))) for name in filtrations for h in DIMENSIONS for part in parts]


def column_names() -> dict[str, list[str]]:
    points = [f"{point:03d}" for point in range(RESOLUTION)]
    layers = "".join(str(layer + 1) for layer in range(LAYERS))
    names = {
        "count": ["count"],
        "count_area": ["count", "area_total", "area_mean", "area_median", "area_sd"],
        "topology": columns(IMAGES + CLOUDS, "", NAMES),
        "cubical_statistics": columns(IMAGES, "", NAMES),
        "alpha_statistics": columns(CLOUDS, "", NAMES),
    }
    names["topology_with_counts"] = names["topology"] + names["count_area"]
    layer_points = [f"{layer}_{point}" for layer in layers for point in points[::LANDSCAPE_STRIDE]]
    for cloud in CLOUDS:
        names[f"{cloud}_silhouette"] = columns((cloud,), "silhouette", points)
        names[f"{cloud}_landscape"] = columns((cloud,), "landscape", layer_points)
        names[f"{cloud}_signature"] = columns((cloud,), "signature", terms(layers))
        names[f"{cloud}_timed_signature"] = columns((cloud,), "timed_signature", terms("t" + layers))
    return names


COLUMNS = column_names()


def sequence_shape(name: str) -> tuple[int, int]:
    """A set of curves or signatures as (channels, length)."""
    channels = len(DIMENSIONS) * (LAYERS if name.endswith("landscape") else 1)
    return channels, len(COLUMNS[name]) // channels


def field_vectors(
    diagrams: Mapping[str, NDArray], grid_radius: float, names: Iterable[str] = tuple(COLUMNS)
) -> dict[str, NDArray]:
    """Curves share one grid, from 0 to `grid_radius`, which depends on no field's content."""
    areas, grid = diagrams["areas"], np.linspace(0, grid_radius, RESOLUTION)

    @cache
    def statistics(filtrations: tuple[str, ...]) -> list:
        return [barcode_statistics(diagrams[f"{kind}_{h}"]) for kind in filtrations for h in DIMENSIONS]

    @cache
    def layered(cloud: str) -> list[NDArray]:
        return [landscapes(diagrams[f"{cloud}_{h}"], grid, LAYERS) for h in DIMENSIONS]

    def parts(name: str) -> list:
        match name.split("_"):
            case ["count"]:
                return [[len(areas)]]
            case ["count", "area"]:
                return [
                    [len(areas)],
                    [areas.sum(), areas.mean(), np.median(areas), areas.std()] if len(areas) else [0] * 4,
                ]
            case ["topology"]:
                return statistics(IMAGES) + statistics(CLOUDS)
            case ["topology", "with", "counts"]:
                return parts("topology") + parts("count_area")
            case ["cubical" | "alpha" as complexes, "statistics"]:
                return statistics(IMAGES if complexes == "cubical" else CLOUDS)
            case [cloud, "silhouette"]:
                return [silhouette(diagrams[f"{cloud}_{h}"], grid) for h in DIMENSIONS]
            case [cloud, "landscape"]:
                return [layers[:, ::LANDSCAPE_STRIDE].ravel() for layers in layered(cloud)]
            case [cloud, *timed, "signature"]:
                paths = [layers.T / grid_radius for layers in layered(cloud)]
                # Many terms are exactly 0 in theory. Rounding keeps a scaler from blowing their error up.
                return [signature(with_time(path) if timed else path).round(13) for path in paths]
        raise KeyError(name)

    return {name: np.concatenate(parts(name)).astype(np.float32) for name in names}
