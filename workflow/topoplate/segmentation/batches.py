"""The crops of each training step. They depend on the seed and the step alone, so a run can be taken up anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader

from topoplate.segmentation.devices import Device
from topoplate.segmentation.registration import Registration
from topoplate.stores import Record

ANCHORED_SHARE = 1 / 3


def random_crop(
    record: Record, side: int, registration: Registration, random: np.random.Generator
) -> tuple[NDArray, NDArray]:
    image, shares = record.arrays["image"], record.arrays["shares"]
    size = np.array(image.shape[1:])
    # Crops may aim past the edge and are moved back, so that edge pixels are seen as often as the others.
    corner = random.integers(-side // 4, np.maximum(size - side, 0) + side // 4)
    if (anchors := record.facts["anchors"]) and random.random() < ANCHORED_SHARE:
        corner = random.choice(np.reshape(anchors, (-1, 2))) - random.integers(side, size=2)
    top, left = corner.clip(0, np.maximum(size - side, 0))
    padding = [(0, 0), *((0, missing) for missing in np.maximum(side - size, 0))]
    crops = [array[:, top : top + side, left : left + side] for array in (image, shares)]
    image, shares = (np.pad(crop, padding, mode="symmetric") for crop in crops) if (size < side).any() else crops
    centre = np.array([left, top]) + side / 2
    return image, registration.crop_to_brightfield(shares, centre, tuple(size))


@lru_cache(maxsize=4)
def shuffled(count: int, seed: int, turn: int) -> NDArray[np.int_]:
    return np.random.default_rng([seed, 0, turn]).permutation(count)


@dataclass(frozen=True)
class Batches:
    """Examples come in shuffled turns, one after another, so a batch is full however few there are."""

    examples: Sequence[Record]
    batch: int
    side: int
    seed: int
    device: Device
    registration: Registration

    def crop(self, number: int) -> tuple[NDArray, NDArray]:
        turn, place = divmod(number, len(self.examples))
        example = self.examples[shuffled(len(self.examples), self.seed, turn)[place]]
        return random_crop(example, self.side, self.registration, np.random.default_rng([self.seed, 1, number]))

    def __getitem__(self, step: int) -> tuple[NDArray, NDArray]:
        """This process's part of a step's batch."""
        numbers = range(step * self.batch, (step + 1) * self.batch)[self.device.rank :: self.device.processes]
        images, shares = zip(*map(self.crop, numbers), strict=True)
        return np.stack(images), np.stack(shares)

    def on_device(self, steps: range) -> Iterator[tuple[Tensor, Tensor]]:
        """Other processes read ahead for a GPU. Pixels travel in their small stored types."""
        readers = self.device.readers
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=readers,
            pin_memory=self.device.kind == "cuda",
            multiprocessing_context="fork" if readers else None,
        )
        for images, shares in loader:
            yield images.to(self.device.kind, non_blocking=True), shares.to(self.device.kind, non_blocking=True)
