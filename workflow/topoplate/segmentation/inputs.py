"""From a field's files to what a network sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.plates.channels import BRIGHTFIELD, ORGANELLES
from topoplate.plates.fields import Field
from topoplate.plates.illumination import trend, without_background
from topoplate.plates.pixels import Image, Shape, blurred, resized, shrunk_shape, stretched, thinned
from topoplate.segmentation.experiments import DETAIL_SCALES, Task, channels_per_plane
from topoplate.segmentation.model_card import zoom_between
from topoplate.truth.calibration import Calibration

NUCLEUS_IN_NETWORK = 17  # pixels across, about; finer costs time and gains nothing
NOISE_FLOOR = 2.5


@dataclass(frozen=True)
class Intake:
    """How fields are prepared for one network. It is saved with the weights."""

    input: str
    tiling: str
    size: int
    nucleus_diameter_px: float  # in the training images
    pixel_size_um: float | None  # of the training images
    preprocessing: str = "flatten"
    detail: bool = False  # gives each plane of flattened brightfield a channel for each of DETAIL_SCALES
    noise_floor: float = NOISE_FLOOR  # contrast is measured in this many times the noise, at least

    @property
    def role(self) -> str:
        return BRIGHTFIELD if self.input == BRIGHTFIELD else ORGANELLES[-1]

    @property
    def channels_per_plane(self) -> int:
        return channels_per_plane(self.detail)

    def zoom(self, field: Field) -> float:
        return zoom_between(self.pixel_size_um, field.pixel_size_um(self.role), field.plate)

    def working_shape(self, shape: tuple[int, ...], zoom: float) -> Shape:
        if self.tiling == "resize":
            return self.size, self.size
        binning = max(1, round(self.nucleus_diameter_px / NUCLEUS_IN_NETWORK)) if self.tiling == "blend" else 1
        return shrunk_shape(shape, binning * zoom)

    def prepare(self, field: Field) -> tuple[NDArray[np.float32], Shape]:
        """The network's input as (channels, height, width), and the field's own size."""
        planes = field.planes(BRIGHTFIELD) if self.input == BRIGHTFIELD else np.stack(field.stains(ORGANELLES))
        zoom = self.zoom(field)
        shape = self.working_shape(planes.shape[1:], zoom)
        diameter = self.nucleus_diameter_px * zoom * shape[0] / planes.shape[1]
        small = [resized(plane, shape) for plane in planes]
        if self.input == "rgb":
            return standardised(stacked_rgb(small)), planes.shape[1:]
        if self.preprocessing == "standardise":
            return standardised(np.stack(small)), planes.shape[1:]
        if self.input != BRIGHTFIELD:
            return np.stack([relative_stain(plane, diameter) for plane in small]), planes.shape[1:]
        channels = [relative_contrast(plane, diameter, self.noise_floor) for plane in small]
        if self.detail:
            unbinned = [resized(plane, shrunk_shape(plane.shape, zoom)) for plane in planes]
            channels += [fine_detail(plane, scale, shape) for scale in DETAIL_SCALES for plane in unbinned]
        return np.stack(channels), planes.shape[1:]


def stacked_rgb(stains: Sequence[Image]) -> Image:
    """From 0 to 1: mitochondria, actin and ER, with nuclei added in yellow. Sums are clipped, not wrapped."""
    mitochondria, er, actin, nuclei = map(stretched, stains)
    return np.stack([mitochondria + nuclei, actin + nuclei, er]).clip(0, 1)


def standardised(planes: Image) -> Image:
    centred = planes - planes.mean(axis=(1, 2), keepdims=True)
    return centred / (centred.std(axis=(1, 2), keepdims=True) + 1e-6)


def noise_of(image: Image) -> float:
    """From the second differences along both sides (Immerkær, 1996), which smooth things hardly touch."""
    second_difference = np.array([1, -2, 1], np.float32)
    return float(np.median(np.abs(thinned(cv2.sepFilter2D(image, -1, second_difference, second_difference))))) / 4.05


def relative_contrast(image: Image, diameter: float, noise_floor: float) -> Image:
    """Dividing by a blur flattens the light field by field, and arcsinh tames dust.

    The floor keeps an empty field's noise from being raised to the contrast of cells.
    """
    vignetting = trend(image)  # a blur alone would misjudge its slope at the edges
    light = vignetting + blurred(image - vignetting, max(2, 0.75 * diameter))
    contrast = (image - light) / light.clip(np.abs(light).max() / 10 + 1e-20)
    return np.arcsinh(contrast / (max(contrast.std(), noise_floor * noise_of(contrast)) + 1e-6))


def fine_detail(image: Image, scale: float, shape: Shape) -> Image:
    """The energy of what is finer than a scale. Binning would average it away."""
    light = blurred(image, scale * max(2, len(image) / shape[0]))
    energy = np.square((image - light) / light.clip(np.abs(light).max() / 10 + 1e-20))
    usual = max(np.median(thinned(energy)), energy.mean() / 100, 1e-12)  # more than 0, even without noise
    return 1.5 * (np.log1p(resized(energy, shape) / usual) - 1)


def relative_stain(image: Image, diameter: float) -> Image:
    signal = without_background(image - image.min(), max(8, 8 * diameter))
    return np.arcsinh(signal / (signal.std() + 1e-6))


def fit_intake(task: Task, calibrations: Sequence[Calibration]) -> Intake:
    """From the plates that a network learns on."""
    if not (known := [plate for plate in calibrations if plate.nucleus_diameter_px]):
        raise UserError(
            "The plates for training hold no nuclei to learn from. Check plates.channels.nuclei. "
            "If only some wells are stained, name them as plates.stained."
        )
    sizes = [plate.pixel_size_um for plate in known if plate.pixel_size_um]
    pixel_size = median(sizes) if len(sizes) == len(known) else None
    diameters = [
        (plate.nucleus_diameter_px or 0)
        * (plate.pixel_size_um / pixel_size if pixel_size and plate.pixel_size_um else 1)
        for plate in known
    ]
    diameter = round(median(diameters), 1)
    return Intake(task.input, task.tiling, task.size, diameter, pixel_size, task.preprocessing, task.detail)
