"""Training, validation and test groups. A group's lot depends on its name and the seed alone."""

import pandas as pd

from topoplate.lots import lot

TRAIN, VALIDATION, TEST, UNUSED = "train", "validation", "test", "unused"


def drawn(groups: set[str], share: float, seed: int, purpose: str, spare: int) -> set[str]:
    """About a share of the groups: one at least, but leaving `spare` for the other sides, and never all."""
    ordered = sorted(groups, key=lambda group: lot(group, seed, purpose))
    count = sum(lot(group, seed, purpose) < share for group in ordered)
    return set(ordered[: min(max(min(count, len(ordered) - spare), 1), len(ordered) - 1)])


def split_groups(
    groups: pd.Series, seed: int, test_share: float, validation_share: float, is_test: pd.Series | None = None
) -> pd.Series:
    """The side of each row. Rows without a group, and the rest of a group that `is_test` cuts, are left unused."""
    named = set(groups) - {""}
    tested = drawn(named, test_share, seed, TEST, 2) if is_test is None else set(groups[is_test])
    validating = drawn(named - tested, validation_share / (1 - test_share), seed, VALIDATION, 1)
    sides = dict.fromkeys(named, TRAIN) | dict.fromkeys(validating, VALIDATION) | {"": UNUSED}
    if is_test is None:
        return groups.map(sides | dict.fromkeys(tested, TEST))
    return groups.map(sides | dict.fromkeys(tested, UNUSED)).mask(is_test, TEST)
