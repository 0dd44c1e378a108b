"""Nuclei as people or other programs have outlined them."""

import numpy as np
import skimage

from topoplate.errors import UserError
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, OUTLINES
from topoplate.plates.fields import Field
from topoplate.plates.images import BadImageError
from topoplate.plates.pixels import Labels


def outlined_role(field: Field) -> str:
    return NUCLEI if NUCLEI in field.images else BRIGHTFIELD


def read_outlines(field: Field, shape: tuple[int, ...]) -> Labels:
    """Each connected area of one value is a nucleus, so binary masks and label images both serve."""
    path = field.images[OUTLINES][0].path
    try:
        values = field.stain(OUTLINES)
    except BadImageError as error:
        raise UserError(f"The outlines {path} cannot be used: {error}.") from None
    if values.shape != shape:
        sizes = [f"{width} x {height}" for height, width in (values.shape, shape)]
        raise UserError(f"The outlines {path} have {sizes[0]} pixels, but their image has {sizes[1]}.")
    return skimage.measure.label(values.astype(int)).astype(np.int32)
