"""How well an object fits a label, and what several models believe together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FEWEST_OBJECTS = 10  # more than any number of features, with some to spare for their spread
LEAST_SPREAD = 1e-3  # of a feature's size, and of any mixture of standardised features


@dataclass(frozen=True)
class LabelModel:
    centre: NDArray
    whitening: NDArray
    mean: float  # of its own objects' distances, as is the next
    sd: float

    @classmethod
    def fit(cls, features: NDArray) -> "LabelModel | None":
        """None if there are too few. A direction in which nothing varies gets a small spread, so it still counts."""
        if len(features) < FEWEST_OBJECTS:
            return None
        centre = features.mean(axis=0)
        scales = np.maximum(features.std(axis=0, ddof=1), LEAST_SPREAD * np.abs(centre) + 1e-12)
        variances, directions = np.linalg.eigh(np.atleast_2d(np.cov((features - centre) / scales, rowvar=False)))
        whitening = directions / scales[:, None] / np.sqrt(variances.clip(LEAST_SPREAD**2))
        own = np.linalg.norm((features - centre) @ whitening, axis=1)
        return cls(centre, whitening, own.mean(), max(own.std(ddof=1), LEAST_SPREAD))

    def plausibility(self, features: NDArray, two_sided: bool = False) -> NDArray:
        """Cantelli's bound on the Mahalanobis distance. `two_sided`, as published, doubts the very centre too."""
        excess = (np.linalg.norm((features - self.centre) @ self.whitening, axis=1) - self.mean) / self.sd
        return 1 / (1 + (excess if two_sided else excess.clip(0)) ** 2)


def joined(plausibilities: NDArray) -> tuple[NDArray, NDArray]:
    """Dempster's rule over a row for each model: the joint plausibility, and the conflict. NaN abstains."""
    speaks, clipped = ~np.isnan(plausibilities), plausibilities.clip(np.finfo(float).eps, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        fits, differs = (np.log(own).sum(axis=0, where=speaks) for own in (clipped, 1 - clipped))
        agreement = np.logaddexp(fits, differs)
    silent = np.where(speaks.any(axis=0), 0, np.nan)
    return np.exp(fits - agreement) + silent, (-np.expm1(agreement)).clip(0) + silent
