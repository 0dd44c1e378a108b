"""One HDF5 file holds a chunk's arrays: a group for each field, with named arrays and a few facts."""

import json
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from topoplate.files import replacing

Stores = Sequence[tuple[str, str]]  # each store's plate id and path


@dataclass(frozen=True)
class Record:
    """What a stage made of one field. Stored arrays are read when they are indexed, as in `arrays[name][:]`."""

    key: str
    arrays: Mapping[str, Any]
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class OnDisk:
    """An uncompressed array in a store. It holds nothing open, so thousands cost little and any process can read it."""

    path: str
    offset: int
    dtype: str
    shape: tuple[int, ...]

    @classmethod
    def of(cls, array: h5py.Dataset) -> "OnDisk":
        return cls(array.file.filename, array.id.get_offset(), array.dtype.str, array.shape)

    def __getitem__(self, part: Any) -> NDArray:
        return np.array(np.memmap(self.path, self.dtype, "r", self.offset, self.shape)[part])


def write_store(path: str | Path, records: Iterable[Record]) -> None:
    """Images of integers are labels, which compress well and fast. The rest is left plain, for quick slicing."""
    with replacing(path) as draft, h5py.File(draft, "w", track_order=True, locking=False) as store:
        for record in records:
            group = store.create_group(record.key)
            group.attrs["facts"] = json.dumps(record.facts)
            for name, array in record.arrays.items():
                if array.ndim == 2 and array.dtype.kind in "iu" and array.size:
                    strip = (min(256, len(array)), array.shape[1])
                    group.create_dataset(name, data=array, compression="lzf", chunks=strip)
                else:
                    group.create_dataset(name, data=array)


def open_store(path: str | Path) -> h5py.File:
    # Finished stores are never written again, and cluster file systems often cannot lock.
    return h5py.File(path, "r", locking=False)


@contextmanager
def open_stores(paths: Iterable[str | Path]) -> Iterator[Mapping]:
    """Several stores of one plate as one."""
    with ExitStack() as stack:
        yield ChainMap(*(stack.enter_context(open_store(path)) for path in paths))


def record_in(store: Mapping, key: str) -> Record:
    return Record(key, store[key], json.loads(store[key].attrs["facts"]))


def read_store(path: str | Path) -> Iterator[Record]:
    with open_store(path) as store:
        for key in store:
            yield record_in(store, key)


def by_plate(paths: Iterable[str]) -> Stores:
    """Stores lie in a folder named after their plate's id."""
    return [(Path(path).parent.name, path) for path in paths]


def used_records(stores: Stores, fields: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Record]]:
    """The records of some fields, given by plate id and key, each with its plate id."""
    wanted = set(fields)
    plates = {plate for plate, _ in wanted}
    for plate, path in stores:
        if plate in plates:
            yield from ((plate, record) for record in read_store(path) if (plate, record.key) in wanted)


def fetch_records(stores: Stores, fields: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Record]:
    """A few fields, read whole into memory."""
    return {
        (plate, record.key): Record(record.key, {name: array[:] for name, array in record.arrays.items()}, record.facts)
        for plate, record in used_records(stores, fields)
    }
