"""Movies of dividing nuclei whose tracks and phases are known. One condition holds its cells in metaphase."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.plates.pixels import blurred

PHASES = ("interphase", "prophase", "metaphase", "anaphase")
USUAL_FRAMES = {"control": (45, 4, 4, 4), "arrest": (45, 4, 12, 4)}
RADIUS, PATCH = 12, 24  # pixels: of a resting nucleus, and half of the square that one is drawn in
DOWN, ACROSS = np.mgrid[-PATCH:PATCH, -PATCH:PATCH].astype(np.float32)


@dataclass
class Cell:
    place: complex
    heading: complex  # along the spindle, as a unit vector
    size: float
    brightness: float
    frames_left: int
    phase: int = 0
    age: int = 99  # frames in this phase
    row: int = -1  # of the last frame's truth


def picture_of(cell: Cell, random: np.random.Generator) -> NDArray:
    offset = cell.place - complex(int(cell.place.real), int(cell.place.imag))
    turned = (ACROSS + 1j * DOWN - offset) / cell.heading / (RADIUS * cell.size)
    grown = min(1, 0.65 + 0.06 * cell.age)
    # Half axes along and across the spindle, brightness, and how lumpy the chromatin is.
    along, across, light, lumps = (
        (0.85 * grown, 1.15 * grown, 1.4 - 0.4 * grown, 0.08),
        (0.8, 1.05, 1.1, min(0.45, 0.16 + 0.1 * cell.age)),
        (0.38, 0.95, 1.8, 0.2),
        (0.3 + 0.03 * cell.age, 0.68, 1.7, 0.12),
    )[cell.phase]
    body = 1 / (1 + np.exp((14 * (np.hypot(turned.real / along, turned.imag / across) - 1)).clip(max=40)))
    grain = blurred(random.normal(size=body.shape).astype(np.float32), 1.1)
    return cell.brightness * light * body * (1 + lumps * grain / grain.std()).clip(0.15)


def advanced(cell: Cell, usual: tuple[int, ...], random: np.random.Generator) -> Iterator[Cell]:
    cell.age, cell.frames_left = cell.age + 1, cell.frames_left - 1
    cell.place += complex(*random.normal(0, 0.8, 2)) + 2.5 * cell.heading * (cell.phase == 3)
    if cell.frames_left > 0:
        yield cell
        return
    phase = (cell.phase + 1) % len(PHASES)
    for side in (1, -1) if phase == 3 else (1,):
        heading, frames = side * cell.heading, max(2, round(usual[phase] * random.uniform(0.7, 1.3)))
        yield replace(
            cell,
            place=cell.place + 7.5 * heading * (phase == 3),
            heading=heading,
            phase=phase,
            age=0,
            frames_left=frames,
        )


def make_room(cells: list[Cell], size: int) -> None:
    places = np.array([cell.place for cell in cells])
    apart = places[:, None] - places
    pushes = (apart / np.abs(apart).clip(1) * (2.7 * RADIUS - np.abs(apart)).clip(0, 8)).sum(axis=1) / 4
    for cell, place in zip(cells, places + pushes, strict=True):
        cell.place = complex(*np.clip([place.real, place.imag], PATCH, size - PATCH - 1))


def simulate_movie(condition: str, frames: int, size: int, seed: list[int]) -> tuple[NDArray[np.uint16], pd.DataFrame]:
    """Its pixels, and a row for each nucleus of each frame, with the row that it comes from."""
    random, usual = np.random.default_rng(seed), USUAL_FRAMES[condition]
    spots = np.arange(40, size - 30, 58)
    cells = [
        Cell(
            complex(x, y) + complex(*random.uniform(-9, 9, 2)),
            np.exp(1j * random.uniform(0, 2 * np.pi)),
            random.uniform(0.9, 1.1),
            random.uniform(0.75, 1.25),
            int(random.integers(2, usual[0])),
        )
        for x in spots
        for y in spots
    ]
    movie, rows = np.zeros((frames, size, size), np.float32), list[tuple]()
    for number, frame in enumerate(movie):
        for cell in cells:
            x, y = int(cell.place.real), int(cell.place.imag)
            frame[y - PATCH : y + PATCH, x - PATCH : x + PATCH] += picture_of(cell, random)
            rows.append((number, cell.place.real, cell.place.imag, PHASES[cell.phase], cell.row))
            cell.row = len(rows) - 1
        frame[:] = random.poisson(20 + 70 * 0.997**number * blurred(frame, 0.7)) * 4 + 100
        make_room(cells := [later for cell in cells for later in advanced(cell, usual, random)], size)
    return movie.astype(np.uint16), pd.DataFrame(rows, columns=["frame", "x", "y", "phase", "previous"])


def some_labels(truth: pd.DataFrame, seed: int) -> pd.DataFrame:
    """As someone would give them: most dividing nuclei, and a few of the many resting ones."""
    wanted = np.where(truth["phase"] == PHASES[0], 0.08, 0.7)
    return truth[np.random.default_rng(seed).random(len(truth)) < wanted].drop(columns="previous")
