"""Training examples on disk: written a plate at a time, and read a crop at a time."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.fields import Field, each_sound
from topoplate.plates.images import BadImageError
from topoplate.plates.pixels import Shape, cover
from topoplate.segmentation.classes import class_masks
from topoplate.segmentation.familiarity import busyness
from topoplate.segmentation.inputs import Intake
from topoplate.segmentation.tiles import fold
from topoplate.stores import OnDisk, Record, Stores, open_stores, read_store

ANCHORS = 32  # labelled pixels noted for each example, so that crops of sparse fields are not all empty


def example(key: str, image: NDArray, shares: NDArray, facts: dict[str, object]) -> Record:
    labelled = np.argwhere(shares.max(axis=0) > 127)
    anchors = labelled[:: max(1, len(labelled) // ANCHORS)].ravel().tolist()
    return Record(key, {"image": image.astype(np.float16), "shares": shares}, facts | {"anchors": anchors})


def true_shares(
    truth: Mapping, field: Field, shape: Shape, classes: tuple[str, ...], seen_at: tuple[int, ...]
) -> NDArray[np.uint8]:
    """Soft labels: the share of each pixel that each class covers, from 0 to 255."""
    if field.key not in truth or (labels := truth[field.key]["labels"]).shape != shape:
        raise BadImageError("it has no truth of its size")
    return np.stack([cover(mask, seen_at) for mask in class_masks(labels[:], classes).values()])


def make_examples(
    fields: Iterable[Field], truths: Iterable[str], intake: Intake, classes: tuple[str, ...]
) -> Iterator[Record]:
    def of_field(field: Field) -> list[Record]:
        image, shape = intake.prepare(field)
        shares = true_shares(truth, field, shape, classes, image.shape[1:])
        facts: dict[str, object] = {
            "field": field.key,
            "plate": field.plate,
            "well": field.key.partition("_")[0],
            "split": field.split,
        }
        facts |= {"planes": len(image) // intake.channels_per_plane, "has_truth": bool(shares.any())}
        facts["busyness"] = busyness(field.planes(BRIGHTFIELD), image.shape[1:]) if intake.input == BRIGHTFIELD else 0
        if intake.tiling != "fold":
            return [example(field.key, image, shares, facts)]
        tiles = zip(fold(image, intake.size), fold(shares, intake.size), strict=True)
        return [example(f"{field.key}.{number}", *tile, facts) for number, tile in enumerate(tiles)]

    with open_stores(truths) as truth:
        for records in each_sound(fields, of_field):
            yield from records


def list_examples(stores: Stores, used: Iterable[tuple[str, str]]) -> list[Record]:
    """The examples of the fields in use, given by plate id and key. Their pixels stay on disk."""
    wanted = set(used)
    return [
        Record(record.key, {name: OnDisk.of(array) for name, array in record.arrays.items()}, record.facts)
        for plate, path in stores
        for record in read_store(path)
        if (plate, record.facts["field"]) in wanted
    ]
