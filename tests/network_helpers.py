"""Small examples and trainings, shared by the tests on a CPU and on a GPU."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from helpers import save, scene, training
from topoplate.config import schema
from topoplate.errors import UserError
from topoplate.plates.fields import Field
from topoplate.plates.selection import ImageRef
from topoplate.segmentation.checkpoints import Checkpoint
from topoplate.segmentation.devices import Device
from topoplate.segmentation.examples import example, list_examples
from topoplate.segmentation.inputs import Intake
from topoplate.segmentation.parallel import train_into
from topoplate.segmentation.predicted_records import predicted_records
from topoplate.segmentation.training import Course
from topoplate.stores import write_store

SETTINGS = schema()["properties"]["experiments"]["additionalProperties"]["properties"]
NETWORKS = SETTINGS["network"]["enum"]
CPU, INTAKE = Device("cpu", "float32"), Intake("brightfield", "blend", 64, 18, 0.5, detail=True)


def brightfield(image, split="", pixel_size=0.5):
    return Field("A01_f1", "p", {"brightfield": [ImageRef(str(save("bf.tif", image)))]}, pixel_size, split)


def predict_field(model, field, device, flips):
    return next(predicted_records(model, [field], device, flips))


def examples(count, side=96, shift=(0, 0)):
    records = []
    for seed in range(count):
        centres = np.random.default_rng(seed).uniform(0, side, (4, 2))
        field = brightfield(scene(centres, shape=(side, side), seed=seed) + 3000, "train" if seed else "validation")
        truth = scene(centres + shift, shape=(side, side), noise=0) > 610
        image, facts = INTAKE.prepare(field)[0], {"field": field.key, "plate": "p", "well": f"A{seed + 1:02d}"}
        facts |= {"split": field.split, "planes": 1, "has_truth": True, "busyness": 1}
        records.append(example(str(seed), image, truth[None].astype(np.uint8) * 255, facts))
    return records


def trained(records, network="small_unet", steps=2, batch=2, device=CPU, encoder_file=None, **settings):
    settings = training(network=network, encoder="resnet18", width=8, steps=steps, crop=64, batch=batch, **settings)
    return Course(records, INTAKE, ("nuclei",), settings, encoder_file=encoder_file).train(device)


def stop_at(words, line):
    if line.startswith(words):
        raise UserError("stopped")


def course(**settings):
    """Its examples are read from disk, as a job's are."""
    if not Path("p/examples.h5").exists():
        write_store("p/examples.h5", examples(6, shift=(2, 0)))
    records = list_examples([("p", "p/examples.h5")], [("p", "A01_f1")])
    settings = training(**{"steps": 48, "crop": 64, "batch": 5} | settings)
    return Course(records, INTAKE, ("nuclei",), settings, checkpoint=Checkpoint(Path("state.pt"), "same"))


def broken_and_unbroken(device, **settings):
    train_into(Path("unbroken"), course(**settings), device)
    with pytest.raises(UserError, match="stopped"):
        train_into(Path("broken"), replace(course(**settings), report=partial(stop_at, "step 24 ")), device)
    assert Path("state.pt").exists()
    assert not Path("broken").exists()
    train_into(Path("broken"), replace(course(**settings), report=partial(stop_at, "step 4 ")), device)
    assert not Path("state.pt").exists()
    return [load_file(f"{name}/weights.safetensors") for name in ("broken", "unbroken")]
