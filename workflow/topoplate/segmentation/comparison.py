"""Counting how stored labels agree with their truth."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from topoplate.plates.channels import NUCLEI
from topoplate.plates.fields import read_fields
from topoplate.plates.selection import Selection
from topoplate.segmentation.classes import scored_labels
from topoplate.segmentation.scores import field_counts
from topoplate.stores import Stores, open_store, open_stores, record_in
from topoplate.truth.outlines import read_outlines


def against_truth(
    selections: Iterable[Selection], truths: Stores, predictions: Stores, classes: tuple[str, ...]
) -> Iterator[dict]:
    """Selections and predictions go plate by plate. A field that has no prediction is among the exclusions."""
    for selection, (plate, path) in zip(selections, predictions, strict=True):
        with open_stores(own for owner, own in truths if owner == plate) as truth, open_store(path) as store:
            for field in (field for field in read_fields(selection) if field.key in store):
                predicted = record_in(store, field.key)
                where = {"plate_id": plate, "key": field.key, "group": field.group, "loss": predicted.facts["loss"]}
                rows = field_counts(truth[field.key]["labels"][:], scored_labels(predicted.arrays)[:], classes)
                yield from (where | counts for counts in rows)


def against_outlines(selections: Iterable[Selection], truths: Iterable[str]) -> Iterator[dict]:
    """Here the user's outlines are the truth, and the thresholded stain is on trial."""
    for selection, path in zip(selections, truths, strict=True):
        with open_store(path) as store:
            for field in (field for field in read_fields(selection) if field.key in store):
                labels = store[field.key]["labels"][:]
                where = {"plate_id": Path(path).parent.name, "key": field.key, "group": field.group or field.key}
                yield where | field_counts(read_outlines(field, labels.shape), labels, (NUCLEI,))[0]
