"""What the values of a label image mean."""

from collections.abc import Mapping
from typing import Any

from topoplate.plates.channels import NUCLEI
from topoplate.plates.pixels import Labels, Mask


def scored_labels(prediction: Mapping[str, Any]) -> Any:
    """Of a prediction's arrays, the one whose values mean what those of its truth do."""
    return prediction["classes" if "classes" in prediction else "labels"]


def class_masks(labels: Labels, classes: tuple[str, ...]) -> dict[str, Mask]:
    """With nuclei alone, labels number the nuclei. Otherwise they number the classes."""
    if classes == (NUCLEI,):
        return {NUCLEI: labels > 0}
    return {name: labels == value for value, name in enumerate(classes, 1)}
