"""Scores of one predicted field against its truth. 0/0 is NaN, never a number."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topoplate.plates.channels import NUCLEI
from topoplate.plates.pixels import Labels, Mask
from topoplate.segmentation.classes import class_masks


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> NDArray[np.float64]:
    divisor = np.asarray(denominator)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(divisor != 0, np.asarray(numerator) / divisor, np.nan)


def pixel_counts(truth: Mask, predicted: Mask) -> dict[str, int]:
    """The counts from which every IoU follows."""
    return {
        "pixels": truth.size,
        "true_pixels": int(np.count_nonzero(truth)),
        "predicted_pixels": int(np.count_nonzero(predicted)),
        "shared_pixels": int(np.count_nonzero(truth & predicted)),
    }


def object_counts(truth: Labels, predicted: Labels) -> dict[str, int]:
    """Objects match when their IoU is above 0.5, which no object can reach with two others."""
    true_areas, predicted_areas = np.bincount(truth.ravel()), np.bincount(predicted.ravel())
    both = (truth > 0) & (predicted > 0)
    pairs, shared = np.unique(truth[both].astype(np.int64) * len(predicted_areas) + predicted[both], return_counts=True)
    true_ids, predicted_ids = np.divmod(pairs, len(predicted_areas))
    union = true_areas[true_ids] + predicted_areas[predicted_ids] - shared
    return {
        "true_objects": int(np.count_nonzero(true_areas[1:])),
        "predicted_objects": int(np.count_nonzero(predicted_areas[1:])),
        "matched_objects": int(np.count_nonzero(2 * shared > union)),
    }


def field_counts(truth: Labels, predicted: Labels, classes: tuple[str, ...]) -> list[dict[str, object]]:
    """A row for each class. Objects are counted where the labels number them."""
    guessed = class_masks(predicted, classes)
    objects = object_counts(truth, predicted) if classes == (NUCLEI,) else {}
    return [
        {"class": name, **pixel_counts(mask, guessed[name]), **objects}
        for name, mask in class_masks(truth, classes).items()
    ]
