"""The dissertation's CNN, over sequences or over images."""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from torch import Tensor, nn

from topoplate.classification.candidates import MOST_DEVIATIONS, Classifier

LAYERS, HIDDEN, BATCH, LEARNING_RATE = 4, 64, 16, 1e-3


def network_for(shape: tuple[int, ...], classes: int) -> nn.Sequential:
    """Four convolutions that each double the channels and halve the sides, then two dense layers."""
    channels, *sides = shape
    convolution, normalisation = (nn.Conv1d, nn.BatchNorm1d) if len(sides) == 1 else (nn.Conv2d, nn.BatchNorm2d)
    layers: list[nn.Module] = []
    for width in (channels * 2**level for level in range(LAYERS)):
        layers += [convolution(width, 2 * width, 4, stride=2, padding=1), normalisation(2 * width), nn.ReLU()]
    flat = channels * 2**LAYERS * int(np.prod([side // 2**LAYERS for side in sides]))
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(flat, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes))


class Convolutional(BaseEstimator):
    """Rows are read as (channels, length) or (channels, height, width)."""

    def __init__(self, shape: tuple[int, ...], epochs: int, seed: int, device: str) -> None:
        self.shape, self.epochs, self.seed, self.device = shape, epochs, seed, device

    def scaled(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean_) / self.spread_).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS).view(-1, *self.shape)

    def fit(self, values: NDArray, targets: NDArray) -> "Convolutional":
        random, of_images = torch.Generator().manual_seed(self.seed), len(self.shape) == 3
        rows, answers = (torch.tensor(array, device=self.device) for array in (values, targets))
        spread, self.mean_ = torch.std_mean(rows.float(), dim=None if of_images else 0, correction=0)
        self.spread_ = torch.where(spread > 0, spread, torch.inf)
        network = network_for(self.shape, int(targets.max()) + 1)
        for layer in network:  # from a generator of its own, since fits share a process
            if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear):
                nn.init.kaiming_uniform_(layer.weight, 5**0.5, generator=random)
                nn.init.zeros_(layer.bias)
        self.network_ = network.to(self.device)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        rates = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.epochs)
        for _ in range(self.epochs):
            for chosen in torch.randperm(len(rows), generator=random).tensor_split(-(-len(rows) // BATCH)):
                batch = self.scaled(rows[chosen].float())
                if of_images:  # a field has no up or left
                    turns = int(torch.randint(8, (), generator=random))
                    batch = (batch.flip(3) if turns > 3 else batch).rot90(turns, (2, 3))
                optimiser.zero_grad()
                nn.functional.cross_entropy(network(batch), answers[chosen]).backward()
                optimiser.step()
            rates.step()
        network.eval()
        return self

    @torch.inference_mode()
    def predict(self, values: NDArray) -> NDArray:
        batches = torch.tensor(values, device=self.device).split(16 * BATCH)
        return torch.cat([self.network_(self.scaled(batch.float())).argmax(1) for batch in batches]).cpu().numpy()


def cnn(shape: tuple[int, ...], epochs: int, device: str = "cpu") -> Classifier:
    return Classifier(lambda _, problem: Convolutional(shape, epochs, problem.seed, device), scales_itself=True)
