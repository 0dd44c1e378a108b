"""Which images each job reads, and digests by which a change to them is noticed."""

import hashlib
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.plates.places import FIELD
from topoplate.plates.selection import Selection

Chunk = tuple[str, str]  # a plate's id, and the chunk's name on it
READ_BY_JOBS = ["path", "plate", "key", "channel", "z", "plane_index", "part"]


def hashed(table: pd.DataFrame | pd.Series) -> NDArray[np.uint64]:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def digest(*hashes: NDArray) -> str:
    return hashlib.sha256(b"".join(part.tobytes() for part in hashes)).hexdigest()[:16]


def text_digest(text: str) -> str:
    return digest(np.frombuffer(text.encode(), np.uint8))


class Chunks:
    """Plain arrays, since a large study asks thousands of questions of them."""

    def __init__(self, images: pd.DataFrame, fields: pd.DataFrame, listings: Path) -> None:
        self.listings, self.keys = listings, fields.index.get_level_values("key").to_numpy()
        self.field_numbers = fields.index.get_indexer(pd.MultiIndex.from_frame(images[FIELD]))
        self.chunk_numbers, names = pd.MultiIndex.from_frame(fields.reset_index()[["plate_id", "chunk"]]).factorize()
        self.names: list[Chunk] = list(names)
        self.channel_numbers, self.channels = pd.factorize(images["channel"])
        self.rows = {
            self.names[n]: rows for n, rows in images.groupby(self.chunk_numbers[self.field_numbers]).indices.items()
        }
        self.rows |= {(plate, ""): rows for plate, rows in images.groupby("plate_id").indices.items()}
        self.hashes = {
            "places": hashed(images[READ_BY_JOBS]),
            "stamps": hashed(images["stamp"]),
            "pixel_sizes": hashed(images["pixel_size_um"]),
            "sides": hashed(fields[["group", "split"]])[self.field_numbers],
        }

    def holding(self, fields: NDArray[np.bool_]) -> list[Chunk]:
        return [self.names[number] for number in np.unique(self.chunk_numbers[fields])]

    def fields_in(self, plate: str, chunk: str) -> NDArray[np.int_]:
        return np.unique(self.field_numbers[self.rows[plate, chunk]])

    def listing(self, plate: str) -> Path:
        return self.listings / f"{plate}.csv"

    def selection(
        self, plate: str, chunk: str, channels: Collection[str], fields: NDArray[np.bool_], *watched: str
    ) -> Selection:
        """Of a chunk, or with "" of the whole plate. `watched` are what else, besides the files, must rerun the job."""
        rows = self.rows[plate, chunk]
        rows = rows[fields[self.field_numbers[rows]] & self.channels.isin(channels)[self.channel_numbers[rows]]]
        content = digest(*(self.hashes[name][rows] for name in ("places", "stamps", *watched)))
        keys = self.keys[np.unique(self.field_numbers[rows])].tolist()
        return {"listing": str(self.listing(plate)), "keys": keys, "digest": content}
