"""Folds that never part a group."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from topoplate.errors import UserError

MOST_FOLDS = 400  # each is fitted several times over
INNER_FOLDS = 5  # at most


def grouped_folds(labels: NDArray, groups: NDArray, folds: int | str, seed: int) -> NDArray[np.int_]:
    """Each sample's fold, from 0, with labels spread as evenly as the groups allow. Few groups get a fold each."""
    names, numbers = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        raise UserError(f'All labelled samples belong to the group "{names[0]}", so none can be held out.')
    if (len(names) if isinstance(folds, str) else min(folds, len(names))) > MOST_FOLDS:
        raise UserError(f"There are {len(names)} groups, and the limit is {MOST_FOLDS} folds. Set folds to 5 or 10.")
    if isinstance(folds, str) or len(names) <= folds:
        return numbers
    if np.unique(labels, return_counts=True)[1].max() < folds:  # too few of any label to stratify
        return np.random.default_rng(seed).permutation(len(names))[numbers] % folds
    assigned = np.empty(len(labels), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of labels rarer than the folds
        splits = StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(labels, labels, numbers)
        for fold, (_, held_out) in enumerate(splits):
            assigned[held_out] = fold
    return np.unique(assigned, return_inverse=True)[1]


def inner_folds(folds: NDArray, outer: int, labels: NDArray, groups: NDArray, seed: int) -> list[NDArray[np.bool_]]:
    """Masks that divide one outer fold's training samples, for choosing among models.

    Where they can be, these are the other outer folds. A model trained without folds i and j then serves the choices
    of both, which halves the fitting.
    """
    training = folds != outer
    if len(set(groups[training])) < 2:
        return []
    inner = np.where(training, folds, -1)
    if not 3 <= folds.max() <= INNER_FOLDS:
        inner[training] = grouped_folds(labels[training], groups[training], 3, seed)
    return [inner == fold for fold in np.unique(inner[training])]
