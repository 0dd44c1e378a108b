"""Muon (Jordan et al., 2024): momentum whose matrices are made orthogonal, so that rare directions are learnt too.

Torch's own takes no convolutions, and computes in bfloat16, which most processors only emulate.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

POLYNOMIAL, ITERATIONS = (3.4445, -4.775, 2.0315), 5  # of Newton and Schulz's method
ADAM_STEP = 0.2  # the usual size of AdamW's steps, so that one learning rate serves both


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of a stack of matrices, with its singular values brought near 1."""
    linear, cubic, quintic = POLYNOMIAL
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices


class Muon(torch.optim.Optimizer):
    """For the kernels of convolutions. Those of one shape are stepped together."""

    def __init__(self, kernels: Iterable[Tensor], momentum: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for kernel in kernels:
            by_shape[kernel.shape].append(kernel)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            if not (kernels := [kernel for kernel in group["params"] if kernel.grad is not None]):
                continue
            gradients = torch.stack([kernel.grad.movedim(1, -1) for kernel in kernels])  # as they lie in memory
            momentum = self.state[kernels[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - group["momentum"])
            steps = orthogonalised(gradients.lerp(momentum, group["momentum"]).flatten(2))
            steps *= group["lr"] * (ADAM_STEP * max(steps.shape[1:]) ** 0.5)
            kept = 1 - group["lr"] * group["weight_decay"]
            for kernel, step in zip(kernels, steps.view_as(gradients), strict=True):
                kernel.mul_(kept).sub_(step.movedim(-1, 1))
