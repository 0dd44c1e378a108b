"""What a saved classifier calls new fields and wells."""

from pathlib import Path

import numpy as np
import pandas as pd

from topoplate.classification.classifier_card import EXAMPLES, ClassifierCard
from topoplate.classification.saved import probabilities
from topoplate.plates.groups import among_wells
from topoplate.plates.places import FIELD, PLACES
from topoplate.stores import Record, Stores, used_records
from topoplate.topology.feature_sets import field_vectors

AREA_TOLERANCE = 1.15  # counts, and the numbers and lengths of bars, grow with the field
PROBABILITY = "probability_"


def misfit(card: ClassifierCard, diagrams: Record) -> str:
    """Why the classifier cannot judge a field, or "" if it can."""
    unit, area, (least, most) = diagrams.facts["unit"], diagrams.facts["area"], card.field_areas
    if unit != card.length_unit:
        return f"its lengths are in {unit}, and the classifier's in {card.length_unit}"
    if not least / AREA_TOLERANCE <= area <= most * AREA_TOLERANCE:
        return f"it covers {area:,.0f} {unit}², and the classifier's fields {most:,.0f}"
    return ""


def with_calls(table: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    called = shares.dropna().idxmax(axis=1).reindex(table.index).fillna("")
    return table.assign(predicted=called, probability=shares.max(axis=1)).join(shares.add_prefix(PROBABILITY))


def call_fields(folder: Path, diagrams: Stores, fields: pd.DataFrame) -> pd.DataFrame:
    """`fields` have their place and flags, by plate id and key. A field that does not fit gets no call."""
    card, examples = ClassifierCard.read(folder), pd.read_parquet(folder / EXAMPLES)
    vectors, reasons = {}, {}
    for plate, record in used_records(diagrams, fields.index):
        arrays = {name: array[:] for name, array in record.arrays.items()}
        vectors[plate, record.key] = field_vectors(arrays, card.grid_radius, [card.features])[card.features]
        reasons[plate, record.key] = misfit(card, record)
    table = fields.loc[list(vectors), [*PLACES, "flags"]].assign(not_called=list(reasons.values()))
    table["in_training"] = among_wells(table, examples)
    shares = probabilities(card, examples, np.stack(list(vectors.values()))).set_index(table.index)
    return with_calls(table, shares.where(table["not_called"] == "")).reset_index().drop(columns=FIELD)


def call_wells(calls: pd.DataFrame) -> pd.DataFrame:
    """From the mean of their fields' probabilities."""
    wells = calls.assign(flagged=calls["flags"] != "").groupby(["plate", "well"], sort=False)
    table = wells.agg(
        called_fields=("probability", "count"), flagged_fields=("flagged", "sum"), in_training=("in_training", "any")
    )
    shares = wells[list(calls.filter(regex=f"^{PROBABILITY}"))].mean()
    return with_calls(table, shares.rename(columns=lambda name: name.removeprefix(PROBABILITY))).reset_index()
