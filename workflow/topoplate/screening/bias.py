"""How far counts and areas from brightfield lie from the stain's, in wells that the network never saw."""

import pandas as pd
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.intervals import group_interval
from topoplate.plates.channels import BRIGHTFIELD, STAIN
from topoplate.plates.places import FIELD
from topoplate.segmentation.scores import ratio


def paired_fields(fields: pd.DataFrame) -> pd.DataFrame:
    """The fields that have nuclei from both sources and were not learnt from, by plate id and key."""
    unseen = fields[~fields["learnt"]].set_index(FIELD)
    stain, brightfield = (unseen[unseen["source"] == source] for source in (STAIN, BRIGHTFIELD))
    paired = stain.join(brightfield[["nuclei", "area_px"]].add_prefix("predicted_"), how="inner")
    if paired.empty:
        raise UserError("Every stained field that the network did not learn from is excluded. See exclusions.csv.")
    return paired


def count_bias(sums: NDArray) -> NDArray:
    return ratio(sums[..., 2], sums[..., 0]) - 1


def area_bias(sums: NDArray) -> NDArray:
    """Of the mean area of a nucleus."""
    return ratio(ratio(sums[..., 3], sums[..., 2]), ratio(sums[..., 1], sums[..., 0])) - 1


def bias_table(paired: pd.DataFrame, conditions: pd.Series | None, seed: int) -> pd.DataFrame:
    """Overall, by plate and by condition. Intervals come from resampling wells."""
    kinds = {"all": pd.Series("all", paired.index), "plate": paired["plate"]}
    if conditions is not None:
        kinds["condition"] = conditions[paired.index]
    rows = []
    for by, names in kinds.items():
        for name, own in paired.groupby(names.where(names != "")):
            wells = own.groupby(["plate", "well"])[["nuclei", "area_px", "predicted_nuclei", "predicted_area_px"]]
            sums = wells.sum().to_numpy(float)
            row = {"by": by, "name": name}
            for bias in (count_bias, area_bias):
                low, high = group_interval(sums, bias, seed)
                measure = bias.__name__
                row |= {measure: float(bias(sums.sum(axis=0))), f"{measure}_low": low, f"{measure}_high": high}
            rows.append(row | {"wells": len(sums), "fields": len(own), "stained_nuclei": own["nuclei"].sum()})
    return pd.DataFrame(rows)
