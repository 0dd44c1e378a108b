"""How long and in what portions a network is trained. Nothing here looks at a clock."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from topoplate.errors import UserError
from topoplate.segmentation.experiments import Training

PASSES_AT_A_MEGAPIXEL = 410  # over the data; more data needs fewer, so steps grow as its square root
STEP_LIMITS = {"cpu": (500, 5500), "cuda": (2000, 30000)}
CROPS, BATCHES = {"cpu": 96, "cuda": 192}, {"cpu": 8, "cuda": 16}
WARM_UP_STEPS = 50
CHECKS = 12  # of the validation fields in a run that is not counted in epochs
MUON_SHARE = 0.42  # of those passes; more gained nothing
FINE_TUNING_SHARE = 1 / 3  # of the usual steps and learning rate
LEAST_BATCH = 2  # in each process, for batch normalisation


@dataclass(frozen=True)
class Schedule:
    steps: int
    crop: int
    batch: int
    learning_rate: float
    decay: str
    checks: int

    def rounds(self, after: int = 0) -> list[range]:
        """The steps, counted from 0, between one validation and the next."""
        ends = sorted({check * self.steps // self.checks for check in range(self.checks + 1)})
        return [range(start, stop) for start, stop in pairwise(ends) if start >= after]

    def rate(self, step: int) -> float:
        def cosine(done: float) -> float:
            return (1 + math.cos(math.pi * done)) / 2

        shares = {
            "none": 1,
            "cosine_by_epoch": cosine(step * self.checks // self.steps / self.checks),
            "cosine": min((step + 1) / min(WARM_UP_STEPS, 1 + self.steps / 10), cosine(step / self.steps)),
        }
        return self.learning_rate * shares[self.decay]


def plan_schedule(
    settings: Training, shapes: list[tuple[int, int]], whole_tiles: bool, device: str, processes: int = 1
) -> Schedule:
    """Fill in what is "auto", from the sizes of the training examples."""

    def given(value: Any, otherwise: float) -> Any:
        return otherwise if value == "auto" else value

    longest = max(64, -(-max(map(max, shapes)) // 32) * 32)
    crop = given(settings.crop, longest if whole_tiles else min(CROPS[device], longest))
    fitting = min(BATCHES[device], BATCHES[device] * 4 * CROPS[device] ** 2 // crop**2)
    if (batch := given(settings.batch, max(LEAST_BATCH * processes, fitting))) < LEAST_BATCH * processes:
        raise UserError(f"A batch of {batch} is too small for {processes} GPUs. Each needs {LEAST_BATCH} images.")
    megapixels = sum(height * width for height, width in shapes) / 1e6
    fewest, most = STEP_LIMITS[device]
    passes = PASSES_AT_A_MEGAPIXEL * (MUON_SHARE if settings.optimiser == "muon" else 1)
    steps = int(round(passes * 1e6 * math.sqrt(megapixels) / (batch * crop**2), -2))
    share = FINE_TUNING_SHARE if settings.start_from else 1
    steps = (
        settings.epochs * -(-len(shapes) // batch) if settings.epochs else int(share * min(max(steps, fewest), most))
    )
    usual_rate = 1e-2 if settings.optimiser == "sgd" else 6e-3 if settings.network == "small_unet" else 1e-3
    rate = given(settings.learning_rate, share * usual_rate)
    return Schedule(given(settings.steps, steps), crop, batch, rate, settings.decay, settings.epochs or CHECKS)
