"""The files exchanged with scripts/vectorise_giotto.py, which runs in giotto-tda's environment."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from topoplate.files import replacing
from topoplate.results import read_json, write_json
from topoplate.stores import Stores
from topoplate.topology.feature_files import batches_in, build_feature_table, grid_for


def write_giotto_index(stores: Stores, used_fields: pd.Index, grid_radius: float | str, index_path: str) -> None:
    """List the fields to vectorise, as batches of plate id, store path and keys, with the grid's radius."""
    radius, length_unit = grid_for(stores, used_fields, grid_radius)
    batches = list(batches_in(stores, used_fields))
    write_json({"grid_radius": radius, "length_unit": length_unit, "batches": batches}, index_path)


def write_giotto_features(index_path: str, vectors_path: str, metadata: pd.DataFrame, output_path: str) -> None:
    """Join the vectors to `metadata`, which is indexed by plate id and key."""
    index = read_json(index_path)
    rows = metadata.loc[[(plate, key) for plate, _, keys in index["batches"] for key in keys]]
    with np.load(vectors_path) as vectors:
        features = dict(zip(vectors["columns"], vectors["values"].T, strict=True))
    table = build_feature_table(rows, features, index["grid_radius"], index["length_unit"])
    with replacing(output_path) as temporary_path:
        pq.write_table(table, temporary_path, use_dictionary=False)
