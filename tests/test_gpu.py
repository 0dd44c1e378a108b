"""What only a GPU runs."""

from pathlib import Path

import numpy as np
import pytest
import torch

from helpers import scene
from network_helpers import CPU, INTAKE, NETWORKS, brightfield, broken_and_unbroken, examples, trained
from topoplate.classification.convolutional import Convolutional
from topoplate.results import read_result
from topoplate.segmentation.devices import choose_device
from topoplate.segmentation.model import Model
from topoplate.segmentation.prediction import probabilities_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("settings", [{}, {"optimiser": "sgd"}])
def test_resumed_training_ends_close_to_an_unbroken_one(settings):
    broken, _ = broken_and_unbroken(choose_device(1, 4), **settings)
    last = [read_result(f"{name}/history.csv")["validation_iou"].iloc[-1] for name in ("broken", "unbroken")]
    assert last[0] == pytest.approx(last[1], abs=0.01)
    assert all(part.is_cpu for part in broken.values())


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_each_precision_learns(precision):
    history = trained(examples(8), steps=150, batch=4, device=choose_device(1, 2, precision))[1]
    assert history["validation_iou"].iloc[-1] > 0.8


@pytest.mark.parametrize("network", NETWORKS)
def test_a_processor_predicts_what_the_gpu_does(network):
    gpu = choose_device(1, 2)
    trained(examples(3), network, steps=6, device=gpu)[0].save(Path("model"))
    image = INTAKE.prepare(brightfield(scene(shape=(275, 300))))[0]
    there, here = (probabilities_of(Model.load(Path("model")), image, device, True) for device in (gpu, CPU))
    assert np.abs(there - here).mean() < 0.01


@pytest.mark.parametrize("shape", [(2, 64), (1, 32, 32)])
def test_the_cnn_classifies(shape):
    labels = np.arange(200) % 2
    values = np.random.default_rng(0).normal(size=(200, np.prod(shape))) + labels[:, None]
    classifier = Convolutional(shape, 12, 0, choose_device(1, 1).kind).fit(values[:100], labels[:100])
    assert (classifier.predict(values[100:]) == labels[100:]).mean() > 0.9
