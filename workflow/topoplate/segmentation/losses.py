"""Losses by name, of log probabilities against the share of each pixel that each class covers."""

import torch
from numpy.typing import NDArray
from torch import Tensor


def with_background(shares: Tensor) -> Tensor:
    return torch.cat([(1 - shares.sum(1, keepdim=True)).clamp(min=0), shares], 1)


def cross_entropy(log_probabilities: Tensor, shares: Tensor) -> Tensor:
    """Each pixel belongs wholly to the class that covers most of it."""
    return -log_probabilities.gather(1, with_background(shares).max(1, keepdim=True).indices).mean()


def dice_and_cross_entropy(log_probabilities: Tensor, shares: Tensor) -> Tensor:
    soft_cross_entropy = -(with_background(shares) * log_probabilities).sum(1).mean()
    probabilities = log_probabilities[:, 1:].exp()
    shared, total = (probabilities * shares).sum((0, 2, 3)), (probabilities + shares).sum((0, 2, 3))
    return soft_cross_entropy + 1 - ((2 * shared + 1) / (total + 1)).mean()


LOSSES = {"cross_entropy": cross_entropy, "dice_and_cross_entropy": dice_and_cross_entropy}


def loss_of_image(name: str, probabilities: NDArray, shares: NDArray) -> float:
    """`shares` run from 0 to 255, as they are stored."""
    return float(
        LOSSES[name](torch.tensor(probabilities)[None].clamp(min=1e-7).log(), torch.tensor(shares)[None] / 255)
    )
