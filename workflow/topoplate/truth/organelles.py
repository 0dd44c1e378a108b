"""The four organelles as one label image."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.channels import NUCLEI, ORGANELLES, OUTLINES
from topoplate.plates.fields import Field
from topoplate.plates.pixels import Mask, thinned
from topoplate.stores import Record
from topoplate.truth.calibration import Calibration
from topoplate.truth.rules import ADAPTIVE, TruthRule
from topoplate.truth.thresholds import Signal, organelle_signal, otsu

# Later ones cover earlier ones: the more widespread a stain, the lower it lies.
PAINTING_ORDER = ("actin", "er", "mitochondria", NUCLEI)


def stained(signal: Signal) -> Mask:
    """Otsu's threshold, on a histogram that debris cannot stretch, and never within the noise."""
    mask = signal.image > max(signal.floor, otsu(thinned(signal.image).clip(0, 2 * signal.usual)))
    # Opening removes the lone pixels that noise lifts over any threshold.
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2))) > 0


def paint(masks: Mapping[str, Mask]) -> NDArray[np.uint8]:
    """0 background, 1 mitochondria, 2 endoplasmic reticulum, 3 actin, 4 nuclei."""
    painted = np.zeros(masks[NUCLEI].shape, np.uint8)
    for role in PAINTING_ORDER:
        painted[masks[role]] = ORGANELLES.index(role) + 1
    return painted


def organelles_record(field: Field, nuclei: Mask, calibrations: Mapping[str, Calibration], rule: TruthRule) -> Record:
    masks = {NUCLEI: nuclei}
    for role, image in zip(ORGANELLES[:-1], field.stains(ORGANELLES[:-1], nuclei.shape), strict=True):
        signal = organelle_signal(image, calibrations[role].gain)
        if not signal.usual:
            masks[role] = np.zeros_like(nuclei)
        else:
            masks[role] = stained(signal) if rule.name in (ADAPTIVE, OUTLINES) else rule.published_mask(image)
    return Record(field.key, {"labels": paint(masks)})
