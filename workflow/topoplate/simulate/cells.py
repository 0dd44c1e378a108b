"""Where simulated cells lie, and the shapes of their nuclei."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from topoplate.plates.pixels import Labels


@dataclass(frozen=True)
class Population:
    density: float  # cells per 100 x 100 pixels
    clustering: float  # the chance that a cell settles beside another
    radius: float  # of a nucleus, in pixels
    elongation: float
    lobing: float  # how far the outline strays from an ellipse


# Wells vary by about as much as the types differ, so no one measure tells the types apart.
POPULATIONS = {
    "astrocyte": Population(density=4.4, clustering=0.15, radius=8.2, elongation=1.5, lobing=0.04),
    "microglia": Population(density=3.2, clustering=0.3, radius=7.5, elongation=1.3, lobing=0.11),
    "neuron": Population(density=3.6, clustering=0.6, radius=7.9, elongation=1.18, lobing=0.04),
    "": Population(density=0, clustering=0, radius=8, elongation=1, lobing=0),
}


def in_one_well(population: Population, random: Generator) -> Population:
    return replace(
        population,
        density=population.density * random.lognormal(0, 0.22),
        clustering=float(np.clip(population.clustering + random.normal(0, 0.1), 0, 0.9)),
        radius=population.radius * random.lognormal(0, 0.05),
        elongation=1 + (population.elongation - 1) * random.lognormal(0, 0.25),
        lobing=population.lobing * random.lognormal(0, 0.25),
    )


def centres(population: Population, size: int, random: Generator) -> NDArray[np.float64]:
    wanted = random.poisson(population.density * (size / 100) ** 2)
    points = np.empty((0, 2))
    for _ in range(20 * wanted):
        point = random.uniform(0, size, 2)
        if len(points) and random.random() < population.clustering:
            angle = random.uniform(0, 2 * np.pi)
            step = population.radius * random.uniform(2.0, 3.2) * np.array([np.cos(angle), np.sin(angle)])
            point = random.choice(points) + step
        inside = ((point >= 0) & (point < size)).all()
        if inside and (np.hypot(*(points - point).T) > 2 * population.radius).all():
            points = np.vstack([points, point])
        if len(points) == wanted:
            break
    return points


def outline(centre: NDArray, radius: float, elongation: float, lobing: float, random: Generator) -> NDArray[np.int32]:
    """A closed curve, in sixteenths of a pixel."""
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    waves = sum(lobing * random.normal() * np.cos(order * angles + random.uniform(0, 7)) for order in (3, 4))
    stretch = np.sqrt(elongation)
    curve = radius * np.exp(waves) * (np.cos(angles) * stretch + 1j * np.sin(angles) / stretch)
    curve *= np.exp(1j * random.uniform(0, np.pi))
    return (16 * (centre + np.column_stack([curve.real, curve.imag]))).round().astype(np.int32)


def draw_cells(population: Population, size: int, random: Generator) -> tuple[Labels, Labels]:
    """Label images of nuclei and of cell bodies, with matching numbers."""
    nuclei, bodies = np.zeros((2, size, size), np.int32)
    for number, centre in enumerate(centres(population, size, random), 1):
        radius = population.radius * random.lognormal(0, 0.13)
        elongation = 1 + (population.elongation - 1) * random.lognormal(0, 0.4)
        cv2.fillPoly(nuclei, [outline(centre, radius, elongation, population.lobing, random)], number, shift=4)
        body = outline(centre + random.normal(0, radius / 3, 2), 2.2 * radius, elongation + 0.4, 0.16, random)
        cv2.fillPoly(bodies, [body], number, shift=4)
    return nuclei, np.where(nuclei > 0, nuclei, bodies)
