"""Quality measures for each field. A flag asks for a look; it removes nothing."""

import numpy as np
import pandas as pd

from topoplate.plates.channels import NUCLEI
from topoplate.plates.places import FIELD
from topoplate.stores import Stores, read_store
from topoplate.truth.measures import AREA

LEAST_FOCUS = 0.6  # of the plate's median
MOST_SATURATED = 0.005  # of the pixels, in any channel
MOST_DEBRIS = 0.2  # of the labelled area


def quality_table(places: pd.DataFrame, checks: pd.DataFrame, truths: Stores) -> pd.DataFrame:
    """`places` are the fields in use. Those without a nuclear stain get only the measures of their images."""
    rows = []
    for plate, path in truths:
        for record in read_store(path):
            areas = record.arrays["nuclei"][:][:, AREA]
            median = np.median(areas) if len(areas) else np.nan
            rows.append((plate, record.key, len(areas), median, record.facts["debris"]))
    found = pd.DataFrame(rows, columns=[*FIELD, "nuclei", "median_area_px", "debris"]).set_index(FIELD).astype(float)
    focus = checks.groupby([*FIELD, "channel"])["focus"].max().unstack()  # of a stack, its sharpest plane
    table = places.join(found).assign(
        focus=focus.get(NUCLEI, np.nan), saturated=checks.groupby(FIELD)["saturated"].max()
    )
    table["empty"] = table["nuclei"] == 0
    occupied = table["focus"].where(~table["empty"])
    flags = pd.DataFrame(
        {
            "empty": table["empty"],
            "out of focus": occupied < LEAST_FOCUS * occupied.groupby("plate_id").transform("median"),
            "saturated": table["saturated"] > MOST_SATURATED,
            "debris": table["debris"] > MOST_DEBRIS,
        }
    )
    table["flags"] = ["; ".join(flags.columns[row]) for row in flags.to_numpy()]
    table["empty"] = table["empty"].astype("boolean").where(table["nuclei"].notna())
    return (
        table.astype({"nuclei": "Int64"})
        .join(focus.drop(columns=NUCLEI, errors="ignore").add_prefix("focus_"))
        .reset_index()
    )
