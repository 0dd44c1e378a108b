"""Whether a field looks like those that a network learnt from. Without a stain, nothing else can vouch for it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Shape, blurred, resized, shrunk

PATCH = 24  # pixels as the network sees them: about a cell
BUSIEST_SHARE = 0.2  # of the patches; they hold cells in sparse and crowded fields alike
# A few training fields understate how much sound fields vary, so each measure's spread is taken to be this at least.
LEAST_SPREADS = {"grain": 0.15, "sharpness": 0.07, "polarity": 0.03, "likeness": 0.25}
MOST_STRANGENESS = 4  # spreads
EMPTY, BLURRED, UNFAMILIAR = "empty", "out of focus", "unlike the training fields"

Looks = dict[str, NDArray]


def patch_means(planes: NDArray) -> NDArray:
    return np.stack([shrunk(plane, PATCH).ravel() for plane in planes])


def bands_of(image: NDArray) -> NDArray:
    """The detail of about 2, 4 and 8 pixels, as (bands, planes, height, width)."""
    levels = [image, *(np.stack([blurred(plane, sigma) for plane in image]) for sigma in (0.8, 1.6, 3.2))]
    return -np.diff(levels, axis=0)


def busiest(energies: NDArray) -> NDArray[np.bool_]:
    """Of the patches, from their energies in each plane."""
    return energies.sum(axis=0) >= np.quantile(energies.sum(axis=0), 1 - BUSIEST_SHARE)


def busyness(planes: NDArray, shape: Shape) -> float:
    """The contrast of raw brightfield where it has most. It compares fields of one instrument, so is not scaled up."""
    small = np.stack([resized(plane, shape) for plane in planes])
    energies = patch_means(bands_of(small / (np.abs(small).mean() + 1e-20))[-1] ** 2)
    return float(np.median(energies.mean(axis=0)[busiest(energies)]))


def looks_of(image: NDArray) -> Looks:
    """The balance of a prepared image's scales, whether details are dark or bright, and how alike its planes are."""
    bands = bands_of(image)
    energies = np.stack([patch_means(band**2) for band in bands]) + 1e-12
    fine, middle, coarse = energies
    by_patch = {
        "grain": np.log(fine / middle) / 2,
        "sharpness": np.log(middle / coarse) / 2,
        "polarity": patch_means(bands[1] * np.abs(bands[1])) / middle,
        "likeness": patch_means(bands[1] * np.roll(bands[1], 1, axis=0)) / np.sqrt(middle * np.roll(middle, 1, axis=0)),
    }
    looks = {name: np.median(values[:, busiest(middle)], axis=1) for name, values in by_patch.items()}
    # Which plane is the clearest differs from well to well.
    return looks | {"grain": looks["grain"].min(keepdims=True), "sharpness": looks["sharpness"].max(keepdims=True)}


def usual_looks(images: Iterable[NDArray]) -> dict[str, dict[str, list[float]]]:
    """The mean and spread of each measure, to be saved with a model."""
    seen = [looks_of(image) for image in images]
    measures = {name: np.array([looks[name] for looks in seen], float) for name in LEAST_SPREADS}
    return {
        name: {
            "mean": values.mean(axis=0).round(4).tolist(),
            "spread": np.hypot(values.std(axis=0), LEAST_SPREADS[name]).round(4).tolist(),
        }
        for name, values in measures.items()
    }


def judged(image: NDArray, usual: Mapping[str, Any], nuclei: int) -> dict[str, Any]:
    """A field's flags, and its strangeness: the most that any measure departs from the usual, in spreads."""
    if not usual or not nuclei:
        return {"flags": [] if nuclei else [EMPTY]}
    departures = {name: (own - usual[name]["mean"]) / usual[name]["spread"] for name, own in looks_of(image).items()}
    strangeness = max(float(np.abs(own).max()) for own in departures.values())
    is_blurred = departures["sharpness"].item() < -MOST_STRANGENESS
    flags = [BLURRED] if is_blurred else [UNFAMILIAR] if strangeness > MOST_STRANGENESS else []
    return {"flags": flags, "strangeness": round(strangeness, 2)}
