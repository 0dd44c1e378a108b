"""Learning a dictionary of the paper's size, beside its plain gradient descent.

Both are judged alike, off the clock: by the objective of their atoms with the best codes for them, on all samples.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timing import Row
from topoplate.config import checked
from topoplate.phases.descriptors import describe
from topoplate.phases.examples import gather_examples
from topoplate.phases.sparse_coding import all_codes, improving_atoms, random_atoms
from topoplate.phases.sparse_objective import Objective, squares

SAMPLES, BATCH, OBJECTIVE = 19_521, 256, Objective()
BASELINE_SECONDS, BASELINE_STEPS = 16, (10, 30, 100)
NEAR = 1.002  # the baseline has reached its value once it is this near


def samples_from(sheet: str) -> NDArray:
    """The real crops, mirrored and given noise until there are enough."""
    values = describe(gather_examples(checked({"phases": {"crops": sheet}})["phases"], [], [], []).crops, "pixels_54")
    random, pictures = np.random.default_rng(0), values.reshape(-1, 6, 9)
    mirrored = np.vstack([pictures, pictures[:, ::-1], pictures[:, :, ::-1], pictures[:, ::-1, ::-1]]).reshape(-1, 54)
    samples = random.choice(mirrored, SAMPLES) + random.normal(0, 0.02, (SAMPLES, 54))
    samples -= samples.mean(axis=0)
    return (samples / np.sqrt(squares(samples).mean())).astype(np.float32)


def plain_descent(samples: NDArray, steps: int) -> Iterator[NDArray]:
    """The paper's: on each batch, gradient steps for the codes and then for the atoms, of the largest safe size."""
    random = np.random.default_rng(0)
    atoms, share = random_atoms(OBJECTIVE, 54, random), Objective(decay=OBJECTIVE.decay * BATCH / SAMPLES)
    kink = OBJECTIVE.sparsity * OBJECTIVE.group**2 / OBJECTIVE.smoothing**0.5
    while True:
        batch = samples[random.choice(SAMPLES, BATCH, replace=False)]
        codes, rate = OBJECTIVE.first_codes(atoms, batch), 1.9 / (2 * float(np.linalg.norm(atoms, 2)) ** 2 + kink)
        for _ in range(steps):
            codes = OBJECTIVE.bounded(codes - rate * OBJECTIVE.code_gradient(atoms, codes, batch))
        rate = 0.95 / (float(np.linalg.eigvalsh(codes.T @ codes)[-1]) + share.decay)
        for _ in range(steps):
            atoms = atoms - rate * share.atom_gradient(atoms, codes, batch)
        yield atoms


def progress(rounds: Iterator[NDArray], samples: NDArray, seconds: float, goal: float = 0) -> list[tuple[float, float]]:
    """(seconds, objective), at times that grow by half."""
    spent, points = 0.0, [(0.02, np.inf)]
    while points[-1][0] < seconds and points[-1][1] > goal:
        start = time.perf_counter()
        atoms = next(rounds)
        if (spent := spent + time.perf_counter() - start) > 1.5 * points[-1][0]:
            points.append((spent, OBJECTIVE.value(atoms, all_codes(OBJECTIVE, atoms, samples), samples)))
    return points[1:]


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    samples = samples_from(str(data / "phases" / "hela" / "labels.csv"))
    points = [
        point
        for steps in BASELINE_STEPS
        for point in progress(plain_descent(samples, steps), samples, BASELINE_SECONDS)
    ]
    goal = NEAR * min(value for _, value in points)
    ours_s, reached = progress(improving_atoms(OBJECTIVE, samples, BATCH, 0), samples, BASELINE_SECONDS, goal)[-1]
    baseline_s = min(spent for spent, value in points if value <= goal)
    yield Row("Sparse coding, 54 × 19,521", ours_s, baseline_s, f"objective {reached:.0f}, against {goal:.0f}")
