"""One field's nuclei, as they are stored."""

import numpy as np

from topoplate.plates.channels import NUCLEI, OUTLINES
from topoplate.plates.fields import Field
from topoplate.plates.pixels import Shape, cover, resized, shrunk_shape
from topoplate.stores import Record
from topoplate.truth.calibration import Calibration
from topoplate.truth.diameter import estimate_diameter
from topoplate.truth.measures import debris_share, measure_nuclei
from topoplate.truth.nuclei import nuclear_signal, nuclei_in
from topoplate.truth.outlines import outlined_role, read_outlines
from topoplate.truth.rules import ADAPTIVE, TruthRule
from topoplate.truth.splitting import connected

OVERVIEW_SIDE = 512
DIAMETER_OF_NOTHING = 20.0  # any would do: it serves only fields in which no nucleus is seen


def overview_shape(shape: tuple[int, ...]) -> Shape:
    return shrunk_shape(shape, -(-max(shape) // OVERVIEW_SIDE))


def nuclei_record(field: Field, calibration: Calibration, rule: TruthRule) -> Record:
    """The labels, and all that later stages need of the stain, so that none of them reads it again."""
    image = field.stain(role := outlined_role(field))
    outlines = read_outlines(field, image.shape) if rule.name == OUTLINES else None
    if outlines is not None and role != NUCLEI:
        image = (outlines > 0).astype(np.float32)  # stands in for the stain
    diameter = calibration.nucleus_diameter_px or estimate_diameter([image]) or DIAMETER_OF_NOTHING
    signal = nuclear_signal(image, diameter, calibration.gain)
    labels = nuclei_in(signal, diameter, image.shape) if outlines is None else outlines
    if rule.name not in (ADAPTIVE, OUTLINES) and labels.any():
        labels = connected(rule.published_mask(image))
    shape = overview_shape(image.shape)
    overview = resized(signal.image, shape) / max(signal.usual, 4 * signal.floor, 1e-20)
    nuclei = measure_nuclei(labels)
    arrays = {
        "labels": labels,
        "overview": overview.clip(-1, 100).astype(np.float16),
        "nuclei": nuclei,
        "cover": cover(labels > 0, shape),
    }
    debris = debris_share(nuclei, overview, labels.shape, diameter)
    return Record(
        field.key, arrays, {"pixel_size_um": field.pixel_size_um(role), "shape": image.shape, "debris": debris}
    )
