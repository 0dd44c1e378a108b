"""Training that is broken off, and training in several processes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from network_helpers import CPU, broken_and_unbroken, course, examples, stop_at
from topoplate.errors import UserError
from topoplate.results import read_json, read_result
from topoplate.segmentation import checkpoints
from topoplate.segmentation.batches import Batches
from topoplate.segmentation.checkpoints import Checkpoint, fingerprint
from topoplate.segmentation.devices import Device
from topoplate.segmentation.registration import Registration
from topoplate.stores import write_store

TWO = Device("cpu", "float32", processes=2)


@pytest.mark.parametrize(
    ("device", "settings"),
    [(CPU, {}), (CPU, {"network": "fcn", "encoder": "resnet18", "optimiser": "sgd", "batch": 2}), (TWO, {})],
    ids=["default", "with dropout and momentum", "two processes"],
)
def test_resumed_training_ends_exactly_as_an_unbroken_one(monkeypatch, device, settings):
    monkeypatch.setattr(checkpoints, "MOST_SAVING_SHARE", 1)
    broken, unbroken = broken_and_unbroken(device, **settings)
    assert all(torch.equal(broken[name], unbroken[name]) for name in unbroken)
    assert Path("broken/history.csv").read_text() == Path("unbroken/history.csv").read_text()
    assert read_json("broken/model.json")["training"]["processes"] == device.processes
    losses = read_result("broken/history.csv")["training_loss"]
    assert losses.iloc[-1] < losses.iloc[0] / 2


def test_a_checkpoint_from_other_settings_or_examples_is_never_resumed():
    with pytest.raises(UserError, match="stopped"):
        replace(course(), report=partial(stop_at, "step 8 ")).train(CPU)
    lines = []
    replace(course(steps=2), checkpoint=Checkpoint(Path("state.pt"), "other"), report=lines.append).train(CPU)
    assert lines[1].startswith("starting afresh")
    assert lines[2].startswith("step 1 of 2")
    before = [fingerprint(settings, ["p/examples.h5"]) for settings in ({"seed": 0}, {"seed": 0}, {"seed": 1})]
    write_store("p/examples.h5", examples(6))
    assert before[0] == before[1]
    assert len({*before, fingerprint({"seed": 0}, ["p/examples.h5"])}) == 3


def test_processes_share_a_batch_out_and_readers_change_nothing(monkeypatch):
    def batches(device):
        return Batches(course().examples, 5, 64, 0, device, Registration())

    whole, parts = batches(CPU)[3][0], [batches(replace(TWO, rank=rank))[3][0] for rank in (0, 1)]
    assert np.array_equal(whole[::2], parts[0])
    assert np.array_equal(whole[1::2], parts[1])
    monkeypatch.setattr(Device, "readers", 2)
    assert np.array_equal(list(batches(CPU).on_device(range(2, 5)))[1][0], whole)
