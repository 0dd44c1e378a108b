"""features/*.parquet: a row for each field, with the metadata columns that pycytominer expects."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from joblib import Parallel, delayed
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.files import replacing
from topoplate.plates.places import PLACES
from topoplate.stores import Stores, open_store, used_records
from topoplate.topology.feature_sets import COLUMNS, field_vectors

METADATA_NAMES = {"plate": "Plate", "well": "Well", "field": "Site", "timepoint": "Timepoint"}
PREFIX = "Nuclei_"  # by which pycytominer knows a feature
ROWS_AT_ONCE = 512
GRID_SHARE = 1 / 4  # of a field's longer side


def grid_for(stores: Stores, used: pd.Index, radius: float | str) -> tuple[float, str]:
    """The radius at which curves end, and its unit."""
    units, sides = {}, []
    for plate, record in used_records(stores, used):
        units[record.facts["unit"]] = plate
        sides.append(record.facts["side"])
    if not sides:
        raise UserError("Every field that could give nuclei is excluded. See tables/exclusions.csv.")
    if len(units) > 1:
        raise UserError(
            f"The pixel size is known for plate {units['µm']} but not for {units['px']}, so their lengths cannot be "
            "compared. Set plates.pixel_size_um."
        )
    return GRID_SHARE * max(sides) if isinstance(radius, str) else radius, next(iter(units))


def metadata_of(places: pd.DataFrame, layout: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    metadata = places.rename(columns=METADATA_NAMES).join(layout, suffixes=("", "_layout"))
    return (metadata.assign(Data="simulated") if simulated else metadata).add_prefix("Metadata_")


def batches_in(stores: Stores, used: pd.Index) -> Iterator[tuple[str, str, list[str]]]:
    """A plate id, a store, and some of its keys."""
    wanted = set(used)
    for plate, path in stores:
        with open_store(path) as store:
            keys = [key for key in store if (plate, key) in wanted]
        yield from ((plate, path, keys[start : start + ROWS_AT_ONCE]) for start in range(0, len(keys), ROWS_AT_ONCE))


def vectors_of(path: str, keys: list[str], radius: float) -> dict[str, NDArray]:
    """For each feature set, a column for each field."""
    with open_store(path) as store:
        fields = [field_vectors({name: array[:] for name, array in store[key].items()}, radius) for key in keys]
    return {name: np.column_stack([vectors[name] for vectors in fields]) for name in fields[0]}


def build_feature_table(
    metadata: pd.DataFrame, features: Mapping[str, NDArray], grid_radius: float, length_unit: str
) -> pa.Table:
    """Join the rows of `metadata` to `features`, which holds a column of values for each feature name."""
    rows = pa.Table.from_pandas(metadata, preserve_index=False)
    names = [*rows.column_names, *(PREFIX + name for name in features)]
    file_metadata = {"length_unit": length_unit, "grid_radius": str(grid_radius)}
    return pa.table([*rows.columns, *features.values()], names, metadata=file_metadata)


def write_features(
    stores: Stores, metadata: pd.DataFrame, paths: Mapping[str, str], radius: float | str, processes: int = 1
) -> None:
    """`metadata` is indexed by plate id and key. Memory follows a batch of rows, not the study."""
    radius, unit = grid_for(stores, metadata.index, radius)
    batches = list(batches_in(stores, metadata.index))
    work = (delayed(vectors_of)(path, keys, radius) for _, path, keys in batches)
    writers: dict[str, pq.ParquetWriter] = {}
    with ExitStack() as files:
        for (plate, _, keys), vectors in zip(batches, Parallel(processes, return_as="generator")(work), strict=True):
            rows = metadata.loc[[(plate, key) for key in keys]]
            for name, path in paths.items():
                table = build_feature_table(rows, dict(zip(COLUMNS[name], vectors[name], strict=True)), radius, unit)
                if name not in writers:
                    draft = files.enter_context(replacing(path))
                    writers[name] = files.enter_context(pq.ParquetWriter(draft, table.schema, use_dictionary=False))
                writers[name].write_table(table)


def read_values(path: str | Path) -> pd.DataFrame:
    names = [name for name in pq.read_schema(path).names if name.startswith(PREFIX)]
    return pd.read_parquet(path, columns=names).rename(columns=lambda name: name.removeprefix(PREFIX))


def read_values_at(path: str | Path, places: pd.DataFrame) -> pd.DataFrame:
    """With the index of `places`. A field that the file lacks is blank."""
    values = read_values(path).set_index(pd.MultiIndex.from_frame(read_metadata(path)[PLACES]))
    return values.reindex(pd.MultiIndex.from_frame(places[PLACES])).set_index(places.index)


def read_features(path: str | Path) -> NDArray[np.float32]:
    return read_values(path).to_numpy()


def read_grid(path: str | Path) -> tuple[float, str]:
    """The radius at which a file's curves end, and its unit of length."""
    about = pq.read_schema(path).metadata
    return float(about[b"grid_radius"]), about[b"length_unit"].decode()


def read_metadata(path: str | Path) -> pd.DataFrame:
    """Under the names that the manifest uses."""
    names = [name for name in pq.read_schema(path).names if name.startswith("Metadata_")]
    metadata = pd.read_parquet(path, columns=names).rename(columns=lambda name: name.removeprefix("Metadata_"))
    return metadata.rename(columns={theirs: ours for ours, theirs in METADATA_NAMES.items()})
