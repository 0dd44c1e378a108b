"""Path signatures to the third level."""

import numpy as np
from numpy.typing import NDArray


def signature(path: NDArray) -> NDArray[np.float64]:
    """Of the straight segments through (points, d): d + d² + d³ terms, level by level. The constant 1 is left out."""
    steps = np.diff(path, axis=0)
    before = path[:-1] - path[0]
    # Chen's identity, with what each segment adds summed for all segments at once.
    second_steps = (before + steps / 2)[:, :, None] * steps[:, None, :]
    second_before = np.cumsum(second_steps, axis=0) - second_steps
    third_factors = second_before + (before / 2 + steps / 6)[:, :, None] * steps[:, None, :]
    third = np.tensordot(third_factors, steps, axes=(0, 0))
    return np.concatenate([path[-1] - path[0], second_steps.sum(axis=0).ravel(), third.ravel()])


def with_time(path: NDArray) -> NDArray[np.float64]:
    """A signature ignores pace, and so where along the grid a landscape rises. A coordinate for time restores that."""
    return np.column_stack([np.linspace(0, 1, len(path)), path])
