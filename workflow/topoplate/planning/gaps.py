"""Images that should be there and are not."""

from itertools import compress

import pandas as pd

from topoplate.errors import listed
from topoplate.planning.stamps import FORBIDDEN, MISSING
from topoplate.plates.channels import OUTLINES
from topoplate.plates.places import FIELD

FEWEST_WELLS_BY_DESIGN, LEAST_SHARE_BY_DESIGN = 3, 0.25


def unimaged_wells(plate: pd.DataFrame) -> pd.DataFrame:
    """Wells by channels: true where so many whole wells lack a channel that it was left out on purpose."""
    lacks = plate.groupby(["well", "channel"]).size().unstack().isna()
    return lacks & (lacks.sum() >= FEWEST_WELLS_BY_DESIGN) & (lacks.mean() >= LEAST_SHARE_BY_DESIGN)


def incomplete_fields(plate: pd.DataFrame, unimaged: pd.DataFrame) -> dict[str, str]:
    """By key: the fields that lack an image which at least half of the fields meant to have it do have."""
    has = plate.groupby(["well", "key", "channel", "z"]).size().unstack(["channel", "z"]).notna()
    channels = has.columns.get_level_values("channel")
    meant = ~unimaged.loc[has.index.get_level_values("well"), channels].to_numpy()
    lacks = ~has.to_numpy() & meant & (2 * has.to_numpy().sum(axis=0) >= meant.sum(axis=0))
    stacked = channels.duplicated(keep=False)
    names = [f"{channel} (z {z})" if deep else channel for (channel, z), deep in zip(has, stacked, strict=True)]
    return {
        key: f"incomplete field: it has no {listed(compress(names, row))} image"
        for (_, key), row in zip(has.index, lacks, strict=True)
        if row.any()
    }


def find_gaps(images: pd.DataFrame, is_bare: pd.Series) -> tuple[pd.Series, list[str]]:
    """The reason for each image that is missing or of an incomplete field, and notes on what seems meant.

    Fields that the user has called bare are compared only with one another.
    """
    images = images[images["channel"] != OUTLINES]
    absent = images["stamp"].isin([MISSING, FORBIDDEN])
    reasons: dict[int, str] = {}
    unimaged_counts = []
    for _, plate in images[~absent].groupby(["plate_id", is_bare]):
        unimaged_counts.append((unimaged := unimaged_wells(plate)).sum())
        reasons |= plate["key"].map(incomplete_fields(plate, unimaged)).dropna().to_dict()
    # What a sheet lists was meant to be there, unless no file of that channel was copied at all.
    lost = images["channel"].where(absent & images["channel"].isin(images.loc[~absent, "channel"].unique()))
    lost = lost.groupby([images[key] for key in FIELD]).transform("first").dropna()
    reasons |= lost.map("incomplete field: it has no {} image".format).to_dict()
    reasons |= images["stamp"][absent].to_dict()
    totals = pd.concat([pd.Series(dtype=int), *unimaged_counts]).groupby(level=0).sum()
    notes = [f"{n} wells have no {channel} image. Their other images are used." for channel, n in totals.items() if n]
    return pd.Series(reasons, dtype=object), notes
