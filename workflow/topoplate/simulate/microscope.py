"""Simulated cells as a microscope would record them."""

import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
import tifffile
from numpy.random import Generator
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.plates.pixels import Image, Labels, blurred
from topoplate.simulate.cells import POPULATIONS, draw_cells, in_one_well
from topoplate.simulate.design import Design, file_name

CAMERA_OFFSET = 100


def texture(shape: tuple[int, ...], grain: float, random: Generator) -> Image:
    """Smooth noise of unit spread."""
    noise = blurred(random.standard_normal(shape, np.float32), grain)
    return noise / noise.std()


def vignette(size: int, random: Generator) -> Image:
    """Light falls to about 60% in the corners, from a point near the centre."""
    axis = np.linspace(-1, 1, size, dtype=np.float32)
    x, y = random.normal(0, 0.1, 2)
    return np.exp(-0.25 * ((axis - x) ** 2 + (axis[:, None] - y) ** 2)).astype(np.float32)


def emissions(nuclei: Labels, bodies: Labels, random: Generator) -> dict[str, Image]:
    """Photons per pixel from each stain."""
    shape = nuclei.shape
    uptake = np.append(0, random.lognormal(0, 0.22, bodies.max())).astype(np.float32)[bodies]
    cytoplasm = uptake * (nuclei == 0)
    near_nucleus = np.minimum(3 * blurred((nuclei > 0).astype(np.float32), 4), 1)
    edges = cv2.morphologyEx(bodies.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
    return {
        "nuclei": 700 * uptake * (nuclei > 0) * np.exp(0.13 * texture(shape, 1.3, random)),
        "mitochondria": 700 * cytoplasm * (texture(shape, 1.1, random) > 1.1),
        "er": 450 * cytoplasm * near_nucleus * np.exp(0.2 * texture(shape, 1.5, random)),
        "actin": cytoplasm * (60 + 500 * edges),
    }


def transmission(nuclei: Labels, bodies: Labels, random: Generator) -> Image:
    """Cells absorb almost nothing. They show by defocus, as the Laplacian of their optical thickness."""
    shape = nuclei.shape
    inside, cytoplasm = (nuclei > 0).astype(np.float32), ((bodies > 0) & (nuclei == 0)).astype(np.float32)
    thickness = blurred((bodies > 0).astype(np.float32), 2) + 0.45 * blurred(inside, 1.2)
    thickness += (0.1 * cytoplasm + 0.03 * inside) * texture(shape, 1, random)
    dust = 1.5 * blurred((random.random(shape) < 4e-5).astype(np.float32), 2)
    return 1 - random.uniform(0.25, 0.45) * cv2.Laplacian(blurred(thickness, 1), -1) - dust


def recorded(photons: Image, random: Generator) -> NDArray[np.uint16]:
    noise = np.sqrt(photons + 9) * random.standard_normal(photons.shape, np.float32)
    return (CAMERA_OFFSET + photons + noise).clip(0, 65535).astype(np.uint16)


def photograph(nuclei: Labels, bodies: Labels, light: Image, staining: float, random: Generator) -> dict[str, NDArray]:
    """One field's five images, by role."""
    stains = emissions(nuclei, bodies, random)
    photons = {role: 40 + staining * blurred(emission, 0.9) for role, emission in stains.items()}
    photons["brightfield"] = 9000 * transmission(nuclei, bodies, random).clip(0)
    return {role: recorded(light * image, random) for role, image in photons.items()}


def simulate_plate(design: Design, plate: str, output_directory: Path) -> None:
    """Write a plate's images, and the true nuclei of the first field of each well."""

    def random_for(*names: object) -> Generator:
        return np.random.default_rng([design.seed, zlib.crc32(repr(names).encode())])

    def save(path: Path, image: NDArray) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, image, description="simulated", metadata=None)

    images, outlines = output_directory / "plates" / plate, output_directory / "outlines" / plate
    images.mkdir(parents=True, exist_ok=True)
    if (needed := design.bytes_needed()) > (room := shutil.disk_usage(images).total):
        raise UserError(
            f"The simulated plates would take {needed / 1e9:,.0f} GB, and this disk holds {room / 1e9:,.0f}. "
            "Name real plates as plates.images, or make the simulate section smaller."
        )
    light = vignette(design.size, random_for(plate))
    for well, cell_type in design.wells(plate).items():
        random = random_for(plate, well)
        population, staining = in_one_well(POPULATIONS[cell_type], random), random.lognormal(0, 0.25)
        for field in design.field_numbers():
            nuclei, bodies = draw_cells(population, design.size, random)
            for role, image in photograph(nuclei, bodies, light, staining, random).items():
                save(images / file_name(well, field, role), image)
            if field == 1:
                save(outlines / f"{well}_f1.tif", nuclei.astype(np.uint16))
