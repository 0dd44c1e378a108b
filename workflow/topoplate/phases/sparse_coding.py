"""Topographic sparse coding, and its rivals."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from topoplate.phases.sparse_objective import Objective, squares

LEARNING_STEPS, CODING_STEPS = 35, 60
MEMORY = 0.3  # the weight that the batches so far keep, each round
ROWS_AT_ONCE = 512  # so that their arrays stay in the processor's cache


def random_atoms(objective: Objective, width: int, random: np.random.Generator) -> NDArray[np.float32]:
    return random.normal(0, width**-0.5, (objective.side**2, width)).astype(np.float32)


def best_stretch(objective: Objective, atoms: NDArray, codes: NDArray, decay: float) -> float:
    """Longer atoms with smaller codes fit just as well. Alternation alone creeps along that valley."""
    weight = decay * squares(atoms).sum()
    least = float(np.sqrt(squares(codes).max() / objective.bound).clip(0.5, 1))
    cost = minimize_scalar(
        lambda stretch: objective.penalty(codes / np.float32(stretch)) + weight * stretch**2,
        bounds=(least, 2),
        options={"xatol": 0.01},
    )
    return float(cost.x)


def improving_atoms(objective: Objective, samples: NDArray, batch: int, seed: int) -> Iterator[NDArray]:
    """For ever: the codes of a random batch, then the atoms that best fit the recent batches' codes."""
    random, batch = np.random.default_rng(seed), min(batch, len(samples))
    atoms, decay = random_atoms(objective, samples.shape[1], random), objective.decay * batch / len(samples)
    overlaps, matches, weight = np.zeros((len(atoms),) * 2), np.zeros(atoms.shape), 0.0
    while True:
        chosen = samples[random.choice(len(samples), batch, replace=False)]
        codes = objective.best_codes(atoms, chosen, LEARNING_STEPS)
        stretch = best_stretch(objective, atoms, codes[:64], decay * len(codes[:64]) / batch)
        overlaps, matches = (
            (MEMORY * overlaps + codes.T @ codes) / stretch**2,
            (MEMORY * matches + codes.T @ chosen) / stretch,
        )
        weight = MEMORY * weight + 1
        atoms = np.linalg.solve(overlaps + (weight * decay + 1e-9) * np.eye(len(atoms)), matches).astype(np.float32)
        yield atoms


def all_codes(objective: Objective, atoms: NDArray, samples: NDArray) -> NDArray:
    parts = np.split(samples, range(ROWS_AT_ONCE, len(samples), ROWS_AT_ONCE))
    return np.vstack([objective.best_codes(atoms, part, CODING_STEPS) for part in parts])


class TopographicSparseCoding(TransformerMixin, BaseEstimator):
    """Codes samples by side x side atoms, of which neighbours are used together and so come to be alike.

    Samples are centred, and scaled to a mean squared length of 1. `group=1` gives plain L1, and with `reweighting`
    reweighted L1. With `supervision`, the atoms must also rebuild each training sample's label, with that weight.
    """

    def __init__(
        self,
        side: int = 11,
        group: int = 3,
        sparsity: float = 0.1,
        decay: float = 0.1,
        bound: float = 1.0,
        reweighting: float = 0.0,
        supervision: float = 0.0,
        rounds: int = 20,
        batch: int = 256,
        random_state: int = 0,
    ) -> None:
        self.side, self.group, self.sparsity, self.decay, self.bound = side, group, sparsity, decay, bound
        self.reweighting, self.supervision = reweighting, supervision
        self.rounds, self.batch, self.random_state = rounds, batch, random_state

    @property
    def objective(self) -> Objective:
        return Objective(self.side, self.group, self.sparsity, self.decay, self.bound, reweighting=self.reweighting)

    def fit(self, X: NDArray, y: NDArray | None = None) -> TopographicSparseCoding:
        values = validate_data(self, X, dtype=np.float32)
        self.mean_ = values.mean(axis=0)
        self.scale_ = np.sqrt(squares(values - self.mean_).mean()) or np.float32(1)
        samples = (values - self.mean_) / self.scale_
        if self.supervision and y is not None:
            marks = np.equal.outer(y, np.unique(y)).astype(np.float32)
            samples = np.hstack([samples, self.supervision * (marks - marks.mean(axis=0))])
        rounds = improving_atoms(self.objective, samples, self.batch, self.random_state)
        self.components_ = next(islice(rounds, self.rounds - 1, None))[:, : values.shape[1]]
        return self

    def transform(self, X: NDArray) -> NDArray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float32, reset=False)
        return all_codes(self.objective, self.components_, (values - self.mean_) / self.scale_)
