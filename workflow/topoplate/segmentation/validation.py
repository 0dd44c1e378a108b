"""What is measured on whole images in the course of training."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch import nn

from topoplate.segmentation.devices import Device
from topoplate.segmentation.losses import loss_of_image
from topoplate.segmentation.prediction import blended_probabilities
from topoplate.segmentation.registration import Registration, fit_registration
from topoplate.stores import Record


def register(network: nn.Module, examples: Sequence[Record], device: Device) -> Registration:
    """From whole training fields. Mirror images cancel whatever shift the network has made up."""
    pairs = (
        (
            example.arrays["shares"][:].sum(axis=0, dtype=np.float32),
            1 - blended_probabilities(network, example.arrays["image"][:].astype(np.float32), device, flips=True)[0],
        )
        for example in examples
    )
    return fit_registration(pairs)


def validate(
    network: nn.Module, examples: Sequence[Record], loss: str, registration: Registration, device: Device
) -> dict[str, float]:
    """Mean loss, and the pooled IoU averaged over the classes that occur. NaN without examples."""
    losses, shared, joined = [], 0, 0
    for example in examples:
        probabilities = blended_probabilities(network, example.arrays["image"][:].astype(np.float32), device)
        probabilities, shares = registration.to_stain(probabilities), example.arrays["shares"][:]
        losses.append(loss_of_image(loss, probabilities, shares))
        classes = np.arange(1, len(probabilities))[:, None, None]
        guess = probabilities.argmax(0) == classes
        truth = np.argmax([255 - shares.sum(axis=0, dtype=np.int16), *shares], axis=0) == classes
        shared, joined = shared + (guess & truth).sum((1, 2)), joined + (guess | truth).sum((1, 2))
    return {
        "validation_loss": float(pd.Series(losses, dtype=float).mean()),
        "validation_iou": float((pd.Series(shared) / pd.Series(joined)).mean()),
    }
