"""Nuclei as tables: one by one, by field and by well."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from topoplate.plates.channels import STAIN
from topoplate.plates.places import FIELD
from topoplate.stores import Stores, used_records
from topoplate.truth.measures import AREA, MEASURES

FIELDS_AT_ONCE = 256


def nuclei_tables(sources: Mapping[str, Stores], places: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A row for each nucleus of the fields in use, in parts, since a study has tens of millions."""

    def table(source: str, fields: dict[tuple[str, str], np.ndarray]) -> pd.DataFrame:
        nuclei = pd.DataFrame(np.vstack(list(fields.values())), columns=[*MEASURES, "area_um2"]).round(2)
        where = places.loc[list(fields)].reset_index(drop=True)
        where = where.loc[where.index.repeat(list(map(len, fields.values())))].reset_index(drop=True)
        where.insert(0, "source", source)
        return where.assign(nucleus=nuclei.pop("nucleus").astype(int)).join(nuclei)

    for source, stores in sources.items():
        fields: dict[tuple[str, str], np.ndarray] = {}
        for plate, record in used_records(stores, places.index):
            if len(fields) == FIELDS_AT_ONCE:
                yield table(source, fields)
                fields = {}
            nuclei = record.arrays["nuclei"][:].astype(float)
            pixel = record.facts["pixel_size_um"] or np.nan
            fields[plate, record.key] = np.column_stack([nuclei, nuclei[:, AREA] * pixel**2])
        if fields:
            yield table(source, fields)


def field_table(
    sources: Mapping[str, Stores], places: pd.DataFrame, stain_flags: pd.Series, learnt: pd.Series
) -> pd.DataFrame:
    """A row for each source and field. `learnt` tells whether the network learnt from the field's well."""
    rows = []
    for source, stores in sources.items():
        for plate, record in used_records(stores, places.index):
            areas, facts = record.arrays["nuclei"][:, AREA].astype(float), record.facts
            flags = stain_flags[plate, record.key] if source == STAIN else "; ".join(facts["flags"])
            areas_um2 = areas.sum() * (facts["pixel_size_um"] or np.nan) ** 2
            rows.append(
                (source, plate, record.key, len(areas), areas.sum(), areas_um2, flags, facts.get("strangeness"))
            )
    measures = ["nuclei", "area_px", "area_um2", "flags", "strangeness"]
    table = pd.DataFrame(rows, columns=["source", *FIELD, *measures]).astype({"strangeness": float})
    table = table.join(places, on=FIELD).join(learnt, on=FIELD)
    return table[["source", *places, *measures, "learnt", *FIELD]]


def well_table(fields: pd.DataFrame, layout: pd.DataFrame) -> pd.DataFrame:
    """A row for each source and well, with what the layout says of it."""
    keys = [fields[name] for name in ("source", "plate", "well")]
    wells = fields.groupby(keys, sort=False)
    nuclei = wells["nuclei"].sum()
    table = pd.DataFrame({"fields": wells.size(), "nuclei": nuclei, "nuclei_per_field": wells["nuclei"].mean()})
    for area in ("area_px", "area_um2"):
        table[f"mean_{area}"] = wells[area].sum(min_count=1) / nuclei.where(nuclei > 0)
    table["flagged_fields"] = (fields["flags"] != "").groupby(keys).sum()
    table["learnt"] = wells["learnt"].any()
    described = fields[FIELD].join(layout, on=FIELD)[list(layout)].groupby(keys).first()
    taken = {name: f"{name}_layout" for name in ("source", *table)}
    return table.join(described.rename(columns=taken)).reset_index()
