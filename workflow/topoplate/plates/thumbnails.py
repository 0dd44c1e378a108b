"""The nuclear stain as the image CNN sees it."""

import numpy as np

from topoplate.plates.channels import NUCLEI
from topoplate.plates.fields import Field
from topoplate.plates.pixels import resized, stretched
from topoplate.stores import Record

SIDE = 128


def thumbnail(field: Field) -> Record:
    small = stretched(resized(field.stain(NUCLEI), (SIDE, SIDE)))
    return Record(field.key, {"stain": (255 * small).round().astype(np.uint8)})
