"""The ranked table of conditions, and each well's distance from its plate's controls."""

import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from topoplate.effects.normalisation import tamed
from topoplate.effects.permutation import Plate, contrasts, least_p, p_value

LEAST_DRAWS, DRAWS_PER_CONDITION = 10_000, 100  # so that a lone hit can pass among any number of conditions


def against_controls(wells: pd.DataFrame) -> Iterator[tuple[str, list[Plate]]]:
    """Each condition, with the plates that it is on."""
    controls = {plate: own.to_numpy() for plate, own in wells.xs(True, level="control").groupby("plate")}
    for condition, own in wells.xs(False, level="control").groupby("condition"):
        yield condition, [Plate(treated.to_numpy(), controls[plate]) for plate, treated in own.groupby("plate")]


def count_ratio(plates: list[Plate]) -> float:
    expected = sum(len(plate.treated) * plate.controls.mean() for plate in plates)
    return sum(plate.treated.sum() for plate in plates) / expected if expected else np.nan


def hit_table(profiles: pd.DataFrame, counts: pd.DataFrame, false_discovery_rate: float, seed: int) -> pd.DataFrame:
    """From normalised profiles and nuclei per field, both by plate, well, condition and control."""
    conditions, nuclei = dict(against_controls(profiles)), dict(against_controls(counts))
    draws = max(LEAST_DRAWS, DRAWS_PER_CONDITION * len(conditions))
    rows = []
    for condition, plates in conditions.items():
        weights = np.concatenate(contrasts(plates))
        shift = pd.Series(weights @ tamed(np.vstack([wells for plate in plates for wells in plate])), profiles.columns)
        rows.append(
            {
                "condition": condition,
                "distance": np.sqrt(np.square(shift).mean()) if len(shift) else 0,
                "p": p_value(plates, draws, np.random.default_rng([seed, zlib.crc32(condition.encode())])),
                "distance_by_chance": np.linalg.norm(weights),
                "least_p": least_p(plates, draws),
                "count_ratio": count_ratio(nuclei[condition]),
                "most_changed": shift.abs().idxmax() if len(shift) else "",
                "wells": (weights > 0).sum(),
                "control_wells": (weights < 0).sum(),
                "plates": len(plates),
            }
        )
    table = pd.DataFrame(rows)
    table.insert(3, "q", false_discovery_control(table["p"]))
    table.insert(4, "hit", table["q"] <= false_discovery_rate)
    return table.sort_values(["hit", "distance"], ascending=False, kind="stable")


def well_distances(profiles: pd.DataFrame) -> pd.Series:
    """A control is measured from the other controls, as a treated well is from all of them."""
    is_control = pd.Series(profiles.index.get_level_values("control"), profiles.index)
    controls = is_control.groupby("plate").transform("sum")
    return np.sqrt(np.square(tamed(profiles)).mean(axis=1)) * (controls / (controls - 1)).where(is_control, 1)
