"""A test that moves whole wells between a condition and the controls, within each plate."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_ENUMERATED = 10_000  # arrangements; of more, a sample is drawn
ENOUGH_EXTREMES = 100  # then p is known to a tenth of its size, and the drawing stops (Besag and Clifford, 1991)
BATCH = 500


class Plate(NamedTuple):
    """Profiles, a row for each well."""

    treated: NDArray
    controls: NDArray


def contrasts(plates: Sequence[Plate]) -> list[NDArray]:
    """Weights of each plate's wells, treated first, that give the difference of means. Precise plates count more."""
    sizes = [(len(plate.treated), len(plate.controls)) for plate in plates]
    precisions = np.array([treated * controls / (treated + controls) for treated, controls in sizes])
    shares = precisions / precisions.sum()
    return [share * np.repeat([1 / own[0], -1 / own[1]], own) for share, own in zip(shares, sizes, strict=True)]


def arrangements(plates: Sequence[Plate]) -> int:
    return math.prod(math.comb(len(plate.treated) + len(plate.controls), len(plate.treated)) for plate in plates)


def least_p(plates: Sequence[Plate], most: int) -> float:
    """With as many treated wells as controls, swapping the two is as extreme as the real arrangement."""
    ties = 2 if all(len(plate.treated) == len(plate.controls) for plate in plates) else 1
    return max(ties / arrangements(plates), 1 / most)


def pooled(plate: Plate) -> NDArray:
    """Standardised by all of its wells alike. Scaling by the controls alone would make them look special."""
    wells = np.vstack(plate)
    return (wells - wells.mean(axis=0)) / np.where(np.ptp(wells, axis=0) > 0, wells.std(axis=0), np.inf)


def every_arrangement(weights: Sequence[NDArray]) -> NDArray:
    by_plate = []
    for own in weights:
        chosen = np.array(list(combinations(range(len(own)), int((own > 0).sum()))))
        by_plate.append(np.full((len(chosen), len(own)), own[-1]))
        np.put_along_axis(by_plate[-1], chosen, own[0], axis=1)
    choices = np.unravel_index(np.arange(math.prod(map(len, by_plate))), list(map(len, by_plate)))
    return np.hstack([rows[choice] for rows, choice in zip(by_plate, choices, strict=True)])


def p_value(plates: Sequence[Plate], most: int, random: np.random.Generator) -> float:
    """The share of arrangements whose means differ as much as the real ones, from `most` draws or fewer."""
    weights, wells = contrasts(plates), np.vstack([pooled(plate) for plate in plates])
    if wells.shape[1] > len(wells):
        wells = np.linalg.qr(wells.T, mode="r").T  # the same distances in fewer columns
    observed = np.square(np.concatenate(weights) @ wells).sum()

    def as_extreme(rearranged: NDArray) -> NDArray[np.bool_]:
        return np.square(rearranged @ wells).sum(axis=1) >= observed - 1e-9 * (1 + observed)

    if arrangements(plates) <= MOST_ENUMERATED:
        return float(as_extreme(every_arrangement(weights)).mean())
    extremes: list[int] = []
    for drawn in range(0, most, BATCH):
        shuffled = np.hstack([random.permuted(np.tile(own, (BATCH, 1)), axis=1) for own in weights])
        extremes += (drawn + 1 + np.flatnonzero(as_extreme(shuffled))).tolist()
        if len(extremes) >= ENOUGH_EXTREMES:
            return ENOUGH_EXTREMES / extremes[ENOUGH_EXTREMES - 1]
    return (len(extremes) + 1) / (drawn + BATCH + 1)
