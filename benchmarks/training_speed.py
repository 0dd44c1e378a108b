"""Tiles a second in training: topoplate's loop, the same with its batches on the device already, and a plain loop.

    python benchmarks/training_speed.py [TILES [STEPS [THREADS]]]

Run it where torch sees a GPU, with workflow/ on PYTHONPATH. Without a GPU it runs on the processor.
The plain loop is float32 with a DataLoader, on the same network, crops and loss.
"""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from topoplate.segmentation.augmentation import augment
from topoplate.segmentation.batches import Batches
from topoplate.segmentation.devices import choose_device
from topoplate.segmentation.examples import list_examples
from topoplate.segmentation.experiments import Training
from topoplate.segmentation.learner import Learner
from topoplate.segmentation.losses import dice_and_cross_entropy
from topoplate.segmentation.networks import build_network
from topoplate.segmentation.registration import Registration
from topoplate.segmentation.schedule import plan_schedule
from topoplate.stores import Record, write_store

SIDE = 512
SETTINGS = Training(
    *("small_unet", "", "auto", "auto", "auto", "auto", "auto", None, 64, "random"),
    *("dice_and_cross_entropy", "muon", "cosine", True, False, "last", None),
)


class PlainCrops:
    def __init__(self, path: str, tiles: int, count: int, side: int) -> None:
        self.store, self.tiles, self.count, self.side = h5py.File(path), tiles, count, side

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> tuple[NDArray, NDArray]:
        random = np.random.default_rng(number)
        tile, (top, left) = self.store[str(random.integers(self.tiles))], random.integers(SIDE - self.side + 1, size=2)
        crops = [tile[name][:, top : top + self.side, left : left + self.side] for name in ("image", "shares")]
        turns = int(random.integers(4))
        image, shares = (np.rot90(crop, turns, (1, 2)).astype(np.float32, order="C") for crop in crops)
        return image + 0.2 * random.standard_normal(image.shape, np.float32), shares / 255


def main(path: str, tiles: int = 2000, steps: int = 500, threads: int = 4) -> None:
    image = np.random.default_rng(0).standard_normal((1, SIDE, SIDE)).astype(np.float16)
    arrays, facts = (
        {"image": image, "shares": 255 * (image > 1).astype(np.uint8)},
        {"field": "", "anchors": [9, 9] * 32},
    )
    write_store(path, (Record(str(number), arrays, facts) for number in range(tiles)))
    device = choose_device(int(torch.cuda.is_available()), min(threads, os.cpu_count() or 1))
    schedule = plan_schedule(SETTINGS, [(SIDE, SIDE)] * tiles, False, device.kind)
    batches = Batches(list_examples([("", path)], [("", "")]), schedule.batch, schedule.crop, 0, device, Registration())
    ours, plain = (build_network("small_unet", "", 0, 1, 2).to(device.kind) for _ in range(2))
    learner = Learner(
        ours.to(memory_format=torch.channels_last),
        SETTINGS,
        schedule,
        device,
        partial(augment, planes=1, brightfield=True),
    )
    optimiser, ready = torch.optim.AdamW(plain.parameters()), next(batches.on_device(range(1)))

    def plain_loop(count: int) -> float:
        torch.use_deterministic_algorithms(False)
        crops = PlainCrops(path, tiles, count * schedule.batch, schedule.crop)
        for images, shares in DataLoader(crops, schedule.batch, num_workers=device.readers):
            loss = dice_and_cross_entropy(plain(images.to(device.kind)).log_softmax(1), shares.to(device.kind))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return loss.item()

    loops: dict[str, Callable[[int], float]] = {
        "topoplate, from disk": lambda count: learner.learn(range(count), batches.on_device(range(count))),
        "topoplate, on the device": lambda count: learner.learn(range(count), [ready] * count),
        "plain loop": plain_loop,
    }
    print(f"{device}; {tiles} tiles on disk, batches of {schedule.batch} crops of {schedule.crop} pixels")
    for name, loop in loops.items():
        loop(10)
        start = time.perf_counter()
        loop(steps)
        print(f"{name}: {steps * schedule.batch / (time.perf_counter() - start):.0f} a second")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(scratch, "examples.h5")), *map(int, sys.argv[1:]))
