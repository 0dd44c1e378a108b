"""The objective of topographic sparse coding, and the codes that minimise it for a given dictionary.

With a row for each sample and for each atom,

    J = |codes @ atoms - samples|² + sparsity * sum(sqrt(codes² @ groups + smoothing)) + decay * |atoms|²

and the squared length of each sample's code is at most `bound`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


def squares(rows: NDArray) -> NDArray:
    return np.einsum("ij,ij->i", rows, rows)


@dataclass(frozen=True)
class Objective:
    side: int = 11
    group: int = 3
    sparsity: float = 0.1
    decay: float = 0.1
    bound: float = 1.0
    smoothing: float = 1e-4
    reweighting: float = 0.0  # δ: a group's length r then costs δ log(1 + r/δ), so its weight falls as it grows

    @cached_property
    def groups(self) -> NDArray[np.float32]:
        """Atoms by groups. A square begins at each atom and wraps round the grid, so no atom has fewer than another."""
        along = (np.arange(self.side)[:, None] - np.arange(self.side)) % self.side < self.group
        return np.kron(along, along).astype(np.float32)

    def lengths(self, codes: NDArray) -> NDArray:
        return np.sqrt((codes * codes @ self.groups if self.group > 1 else codes * codes) + self.smoothing)

    def penalty(self, codes: NDArray) -> float:
        lengths, knee = self.lengths(codes), self.reweighting
        return self.sparsity * float((knee * np.log1p(lengths / knee) if knee else lengths).sum(dtype=float))

    def weights(self, codes: NDArray) -> NDArray:
        """Near these codes, the penalty lies just below the sum of weights * codes², but for a constant."""
        lengths, knee = self.lengths(codes), self.reweighting
        slopes = self.sparsity / 2 / (lengths * (1 + lengths / knee) if knee else lengths)
        return slopes @ self.groups.T if self.group > 1 else slopes

    def value(self, atoms: NDArray, codes: NDArray, samples: NDArray) -> float:
        error = squares(codes @ atoms - samples).sum(dtype=float)
        return float(error + self.penalty(codes) + self.decay * squares(atoms).sum(dtype=float))

    def code_gradient(self, atoms: NDArray, codes: NDArray, samples: NDArray) -> NDArray:
        return 2 * ((codes @ atoms - samples) @ atoms.T + self.weights(codes) * codes)

    def atom_gradient(self, atoms: NDArray, codes: NDArray, samples: NDArray) -> NDArray:
        return 2 * (codes.T @ (codes @ atoms - samples) + self.decay * atoms)

    def bounded(self, codes: NDArray) -> NDArray:
        return codes / np.sqrt(np.maximum(squares(codes) / self.bound, 1))[:, None]

    def first_codes(self, atoms: NDArray, samples: NDArray) -> NDArray:
        """The paper's: each sample's product with each atom, over the atom's length."""
        return self.bounded(samples @ atoms.T / np.sqrt(squares(atoms) + 1e-12))

    def shrunk(self, pulls: NDArray, stiffness: NDArray) -> NDArray:
        """The least of stiffness * codes² - 2 * pulls * codes within the bound, by Newton's method."""
        codes = pulls / stiffness
        if (over := squares(codes) > self.bound).any():
            pulls, stiffness, own = pulls[over], stiffness[over], codes[over]
            for _ in range(2):
                sizes = squares(own)
                stiffness += ((np.sqrt(sizes / self.bound) - 1) * sizes / (own * own / stiffness).sum(axis=1))[:, None]
                own = pulls / stiffness
            codes[over] = self.bounded(own)
        return codes

    def best_codes(self, atoms: NDArray, samples: NDArray, steps: int) -> NDArray:
        """Accelerated descent. A step takes the penalty's quadratic bound exactly, so its kink slows nothing."""
        targets, gram = samples @ atoms.T, atoms @ atoms.T
        steepest = float(np.linalg.eigvalsh(atoms.T @ atoms if atoms.shape[1] < len(atoms) else gram)[-1]) + 1e-9
        carried = steepest * np.eye(len(gram), dtype=gram.dtype) - gram
        codes = self.first_codes(atoms, samples)
        fitting = np.einsum("ij,ij->i", codes, targets) / (np.einsum("ij,ij->i", codes @ gram, codes) + 1e-12)
        ahead = codes = codes * fitting.clip(0, 1)[:, None]  # long atoms make the first codes overshoot
        for step in range(steps):
            before, codes = codes, self.shrunk(ahead @ carried + targets, steepest + self.weights(ahead))
            ahead = codes + step / (step + 3) * (codes - before)
        return codes
