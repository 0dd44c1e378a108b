"""One training on one device, or on several of one node with a process for each."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from torch import distributed, multiprocessing

from topoplate.errors import UserError
from topoplate.results import write_result
from topoplate.segmentation.devices import Device
from topoplate.segmentation.training import Course

PATIENCE = timedelta(hours=2)  # of the other processes, while the first validates


def train_and_save(course: Course, folder: Path, simulated: bool, device: Device) -> None:
    model, history = course.train(device)
    if device.rank == 0:
        model.save(folder, simulated)
        write_result(history, folder / "history.csv", simulated)


def take_part(rank: int, meeting: Path, device: Device, work: Callable[[Device], None]) -> None:
    device, backend = replace(device, rank=rank), "nccl" if device.kind == "cuda" else "gloo"
    os.environ.setdefault(f"{backend.upper()}_SOCKET_IFNAME", "lo")  # one node, so no port opens to the network
    try:
        device.activate()
        store = (meeting / "store").as_uri()
        distributed.init_process_group(backend, store, PATIENCE, world_size=device.processes, rank=rank)
        work(device)
    except UserError as error:
        (meeting / "problem").write_text(str(error), encoding="utf-8")
        raise
    distributed.destroy_process_group()


def train_into(folder: Path, course: Course, device: Device, simulated: bool = False) -> None:
    """Train, and save the model with its history. A script that calls this needs a `__main__` guard."""
    work = partial(train_and_save, course, folder, simulated)
    if device.processes == 1:
        work(device)
    else:
        with tempfile.TemporaryDirectory() as meeting:
            try:
                multiprocessing.spawn(take_part, (Path(meeting), device, work), device.processes)
            except multiprocessing.ProcessRaisedException:
                if (problem := Path(meeting, "problem")).exists():
                    raise UserError(problem.read_text(encoding="utf-8")) from None
                raise
    if course.checkpoint:
        course.checkpoint.path.unlink(missing_ok=True)
