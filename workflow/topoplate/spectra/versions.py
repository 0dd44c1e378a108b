"""A spectrum as features see it: normalised, and if asked for, in five augmented versions too."""

import numpy as np
from numpy.typing import NDArray

SIZE = 100  # of a normalised spectrum. Rips diagrams weigh it against wavenumbers, so it is about that of counts.
LARGEST_SHIFT = 5  # /cm


def normalised(counts: NDArray, method: str) -> NDArray:
    if method == "none":
        return counts
    sizes = {
        "vector": lambda: np.sqrt(np.mean(counts**2, axis=-1)),
        "area": lambda: np.mean(np.abs(counts), axis=-1),
        "max": lambda: np.max(np.abs(counts), axis=-1),
    }
    return SIZE * counts / sizes[method]()[..., None]


def augmented(axis: NDArray, counts: NDArray, seed: int) -> NDArray:
    """One spectrum, then with noise of a thousandth of its top, with noise of 1, shifted, and shifted with each."""
    # Seeded by its own values, so that no other spectrum changes it.
    random = np.random.default_rng([seed, *counts[:8].astype(np.float32).view(np.uint32).tolist()])

    def version(noise: float, shift: float) -> NDArray:
        return np.interp(axis + random.uniform(-shift, shift), axis, counts) + random.normal(0, noise, len(axis))

    slight, unit = abs(counts.max()) / 1000, min(1, abs(counts.max()) / 100)  # 1 would drown a spectrum not in counts
    changes = [(slight, 0), (unit, 0), (0, LARGEST_SHIFT), (slight, LARGEST_SHIFT), (unit, LARGEST_SHIFT)]
    return np.array([counts, *(version(*change) for change in changes)])
