"""What is learnt once for each plate and stain, from a sample of that plate alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.channels import NUCLEI, OUTLINES
from topoplate.plates.fields import Field, each_sound
from topoplate.plates.illumination import Gain, fit_gain
from topoplate.plates.pixels import Image, Mask
from topoplate.results import read_json, write_json
from topoplate.truth.diameter import estimate_diameter
from topoplate.truth.measures import AREA, measure_nuclei
from topoplate.truth.nuclei import EDGE, nuclear_signal, relative_brightness, working_diameter
from topoplate.truth.outlines import outlined_role, read_outlines
from topoplate.truth.thresholds import organelle_signal


@dataclass(frozen=True)
class Calibration:
    gain: Gain = Gain()
    nucleus_diameter_px: float | None = None  # None for other stains, and where the sample held no nuclei
    pixel_size_um: float | None = None

    def save(self, path: str | Path) -> None:
        write_json(asdict(self), path)

    @classmethod
    def load(cls, path: str | Path) -> "Calibration":
        facts = read_json(path)
        return cls(**facts | {"gain": Gain(tuple(facts["gain"]["coefficients"]))})


def stained_nuclei(image: NDArray, diameter: float) -> tuple[Image, Mask]:
    signal = nuclear_signal(image, diameter, Gain())
    return signal.image, relative_brightness(signal, working_diameter(diameter)) > EDGE


def stained_organelles(image: NDArray) -> tuple[Image, Mask]:
    signal = organelle_signal(image, Gain())
    return signal.image, signal.image > max(2 * signal.floor, signal.usual / 4)


def calibrate_outlines(sample: Sequence[Field]) -> Calibration:
    """The size of nuclei is that of the outlines. The light is that of the stain, if there is one."""

    def areas_in(field: Field) -> NDArray:
        return measure_nuclei(read_outlines(field, field.stain(outlined_role(field)).shape))[:, AREA]

    areas = np.concatenate([[], *each_sound(sample, areas_in)])
    diameter = max(3, 2 * float(np.sqrt(np.median(areas) / np.pi))) if len(areas) else None
    pixel_size = next(filter(None, (field.pixel_size_um(outlined_role(field)) for field in sample)), None)
    stained = [field for field in sample if NUCLEI in field.images]
    return Calibration(calibrate(stained, NUCLEI, diameter).gain if stained else Gain(), diameter, pixel_size)


def calibrate(sample: Sequence[Field], role: str, diameter: float | None = None) -> Calibration:
    if role == OUTLINES:
        return calibrate_outlines(sample)
    images = list(each_sound(sample, lambda field: field.stain(role)))
    pixel_size = next(filter(None, (field.pixel_size_um(role) for field in sample)), None)
    if role != NUCLEI:
        return Calibration(fit_gain(map(stained_organelles, images)), None, pixel_size)
    if not (diameter := diameter or estimate_diameter(images)):
        return Calibration(pixel_size_um=pixel_size)
    return Calibration(fit_gain(stained_nuclei(image, diameter) for image in images), diameter, pixel_size)
