"""A network with its optimisers, and the steps that they take."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, distributed, nn

from topoplate.segmentation.augmentation import Augmentation
from topoplate.segmentation.devices import Device
from topoplate.segmentation.experiments import Training
from topoplate.segmentation.losses import LOSSES
from topoplate.segmentation.muon import Muon
from topoplate.segmentation.networks import logits_at_any_size
from topoplate.segmentation.schedule import Schedule

WEIGHT_DECAY, SGD_MOMENTUM = 0.1, 0.9
MUON_MOMENTUM, MUON_DECAY = 0.9, 0.4


def optimisers_of(network: nn.Module, name: str) -> list[torch.optim.Optimizer]:
    """Muon takes the kernels of hidden convolutions, and leaves the rest to AdamW."""
    if name == "sgd":
        # Not fused: that would leave its momentum unset if the first step overflowed in float16.
        return [torch.optim.SGD(network.parameters(), momentum=SGD_MOMENTUM)]
    kernels = [weights for weights in network.parameters() if weights.ndim == 4][:-1] if name == "muon" else []
    rest = [weights for weights in network.parameters() if not any(weights is kernel for kernel in kernels)]
    adamw = torch.optim.AdamW(rest, weight_decay=WEIGHT_DECAY, fused=True)
    return [adamw, Muon(kernels, MUON_MOMENTUM, MUON_DECAY)] if kernels else [adamw]


class Learner:
    """On one process's device."""

    def __init__(
        self, network: nn.Module, settings: Training, schedule: Schedule, device: Device, augment: Augmentation
    ) -> None:
        self.augment = augment
        self.network, self.settings, self.schedule, self.device = network, settings, schedule, device
        # A static graph also allows for the layers that some encoders never use.
        shared = device.processes > 1
        self.replica = nn.parallel.DistributedDataParallel(network, static_graph=True) if shared else network
        self.optimisers = optimisers_of(network, settings.optimiser)
        self.scaler = torch.GradScaler(device.kind, enabled=device.precision == "float16")

    def parts(self) -> dict[str, Any]:
        optimisers = {type(optimiser).__name__: optimiser for optimiser in self.optimisers}
        return {"network": self.network, "scaler": self.scaler} | optimisers

    def step(self, images: Tensor, shares: Tensor, rate: float) -> Tensor:
        """From a batch in its stored types. Returns this process's part of the loss."""
        images, shares = images.float(), shares / 255
        if self.settings.augment:
            images, shares = self.augment(images, shares)
        with self.device.autocast():
            logits = logits_at_any_size(self.replica, images)
        part = len(images) / self.schedule.batch  # a batch need not divide evenly among processes
        loss = part * LOSSES[self.settings.loss](logits.log_softmax(1), shares)
        self.network.zero_grad()
        self.scaler.scale(loss * self.device.processes).backward()  # gradients are averaged
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            with self.device.autocast():  # for Muon's products of matrices
                self.scaler.step(optimiser)
        self.scaler.update()
        return loss.detach()

    def learn(self, steps: range, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
        """Returns the mean loss. Nothing before that waits for the device."""
        self.replica.train()
        total = torch.zeros((), device=self.device.kind)
        for step, batch in zip(steps, batches, strict=True):
            total += self.step(*batch, self.schedule.rate(step))
        if self.device.processes > 1:
            distributed.all_reduce(total)
        self.replica.eval()
        return float(total) / len(steps)
