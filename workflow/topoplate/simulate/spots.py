"""SPECHT's own test: bright and dim Gaussian spots under noise that does not depend on them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

REACH = 16  # pixels, beyond which a spot adds nothing
VARIANCES, MARGINS = {"bright": 6, "dim": 3}, {"bright": 4, "dim": 16}  # a margin is the side over this


def simulate_spots(
    bright: int, dim: int, dimming: float, noise: float, seed: int | list[int], size: int = 512
) -> tuple[NDArray[np.float32], pd.DataFrame]:
    """An image from 0 to 1, and its spots' x, y and kind."""
    random, image, rows = np.random.default_rng(seed), np.zeros((size + 2 * REACH,) * 2), []
    for kind in ["bright"] * bright + ["dim"] * dim:
        x, y = random.integers(size // MARGINS[kind], size - size // MARGINS[kind], 2)
        line = np.exp(-(np.arange(-REACH, REACH + 1) ** 2) / (2 * VARIANCES[kind]))
        weight = (1 if kind == "bright" else 1 / dimming) / VARIANCES[kind]
        image[y : y + len(line), x : x + len(line)] += weight * np.outer(line, line)
        rows.append((x, y, kind))
    image = image[REACH:-REACH, REACH:-REACH] / (image.max() or 1)
    image += (np.abs(random.normal(0, noise, image.shape)) + random.poisson(noise, image.shape)) / 256
    return (image / image.max()).astype(np.float32), pd.DataFrame(rows, columns=["x", "y", "kind"])
