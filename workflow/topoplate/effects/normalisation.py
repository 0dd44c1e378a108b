"""Profiles in units of their own plate's controls."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BORROWED_WELLS = 10  # a few controls misjudge their spread, so that of all plates counts as this many more
LEAST_SPREAD = 0.1  # of all wells' spread, for a feature that hardly varies among the controls
MOST_DEVIATIONS = 8  # so that one such feature cannot make a distance by itself
ROUNDING = 1e-6  # of a feature's size, since features are stored in single precision


def normalised(profiles: pd.DataFrame) -> pd.DataFrame:
    """Standard deviations from the mean of the plate's controls. Features that never vary are dropped.

    The index has the levels plate and control.
    """
    within_plates = (profiles - profiles.groupby("plate").transform("mean")).std(ddof=0)
    profiles = profiles.loc[:, within_plates > ROUNDING * profiles.abs().max()]
    controls = profiles.xs(True, level="control").groupby("plate")
    freedom = controls.size() - 1
    squares = controls.var().fillna(0).mul(freedom, axis=0)
    everywhere = within_plates[profiles.columns] ** 2
    pooled = (squares.sum() / freedom.sum()).fillna(everywhere).clip(lower=LEAST_SPREAD**2 * everywhere)
    spreads = np.sqrt((squares + BORROWED_WELLS * pooled).div(freedom + BORROWED_WELLS, axis=0))
    plates = profiles.index.get_level_values("plate")
    return (profiles - controls.mean().loc[plates].to_numpy()) / spreads.loc[plates].to_numpy()


def tamed(deviations: NDArray) -> NDArray:
    """For distances alone. The limit depends on which wells are controls, so a test must not see it."""
    return deviations.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
