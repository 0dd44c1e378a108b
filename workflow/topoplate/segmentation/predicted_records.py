"""A network's findings in whole fields, stored as those of the stain are, so that later stages take either."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.plates.channels import NUCLEI
from topoplate.plates.fields import Field, each_sound
from topoplate.plates.images import BadImageError
from topoplate.plates.pixels import Labels, Shape, cover, resized, shrunk_shape
from topoplate.segmentation.devices import Device
from topoplate.segmentation.examples import true_shares
from topoplate.segmentation.familiarity import judged
from topoplate.segmentation.losses import loss_of_image
from topoplate.segmentation.model import Model
from topoplate.segmentation.prediction import fold_normalisation, probabilities_of
from topoplate.stores import Record
from topoplate.truth.measures import measure_nuclei
from topoplate.truth.nuclei import binning, label_above_edge, working_diameter
from topoplate.truth.nuclei_records import overview_shape


def separate_nuclei(nuclear: NDArray, diameter: float, shape: Shape) -> Labels:
    """At the field's own size, in whose pixels the diameter is."""
    return label_above_edge(resized(nuclear, shrunk_shape(shape, binning(diameter))), working_diameter(diameter), shape)


def record_of(model: Model, field: Field, image: NDArray, probabilities: NDArray, shape: Shape) -> Record:
    """`labels` number the nuclei. A network of organelles also gives `classes`."""
    zoom, nuclear = model.intake.zoom(field), probabilities[1 + model.design.classes.index(NUCLEI)]
    labels = separate_nuclei(nuclear, model.intake.nucleus_diameter_px * zoom, shape)
    small = overview_shape(shrunk_shape(shape, zoom))  # as coarse as in training, whatever the camera
    arrays = {
        "labels": labels,
        "overview": (255 * resized(nuclear, small)).round().astype(np.uint8),
        "nuclei": measure_nuclei(labels),
        "cover": cover(labels > 0, small),
    }
    if model.design.classes != (NUCLEI,):
        arrays["classes"] = np.argmax([resized(own, shape) for own in probabilities], axis=0).astype(np.uint8)
    facts = {"pixel_size_um": field.pixel_size_um(model.intake.role), "shape": shape, "usual_brightness": 255}
    return Record(
        field.key, arrays, facts | judged(image[: model.planes], model.experience["looks"], len(arrays["nuclei"]))
    )


def predicted_records(
    model: Model, fields: Sequence[Field], device: Device, flips: bool, truth: Mapping | None = None
) -> Iterator[Record]:
    """With the fields' `truth`, each record also has the loss that the network was trained with."""
    misfits, model = [], replace(model, network=deepcopy(model.network))
    fold_normalisation(model.network)

    def of_field(field: Field) -> Record:
        image, shape = model.intake.prepare(field)
        if (planes := len(image) // model.intake.channels_per_plane) != model.planes:
            misfits.append(f"has {planes} focal planes, and the model needs {model.planes}")
            raise BadImageError(f"it {misfits[-1]}")
        probabilities = model.registration.to_stain(probabilities_of(model, image, device, flips))
        record = record_of(model, field, image, probabilities, shape)
        if truth is not None:
            shares = true_shares(truth, field, shape, model.design.classes, probabilities.shape[1:])
            record.facts["loss"] = loss_of_image(model.record["loss"], probabilities, shares)
        return record

    yield from each_sound(fields, of_field)
    if 2 * len(misfits) > len(fields):
        raise UserError(f"The brightfield of {fields[0].plate} {misfits[0]}. Check plates.channels.brightfield.")
