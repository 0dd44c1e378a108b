"""Changes to a batch that leave its labels true. They run on whichever device holds the batch."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

MOST_LOG_ZOOM = 0.2

Augmentation = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # of images and their shares


def warped(batch: Tensor) -> Tensor:
    """Each example turned by any angle, perhaps mirrored, and stretched a little along each side."""
    count, device = len(batch), batch.device
    zooms = torch.exp(MOST_LOG_ZOOM * (2 * torch.rand(count, 2, device=device) - 1))
    angles = 2 * torch.pi * torch.rand(count, device=device)
    turns = torch.stack([angles.cos(), -angles.sin(), angles.sin(), angles.cos()], 1).view(count, 2, 2)
    matrices = turns * (zooms * (2 * torch.randint(2, (count, 2), device=device) - 1))[:, None]
    grid = functional.affine_grid(functional.pad(matrices, (0, 1)), list(batch.shape), align_corners=False)
    return functional.grid_sample(batch, grid, mode="bicubic", padding_mode="reflection", align_corners=False)


def augment(images: Tensor, shares: Tensor, planes: int, brightfield: bool) -> tuple[Tensor, Tensor]:
    """Channels come in sets, each with one for every plane."""
    count, channels = images.shape[:2]

    def normal(*shape: int) -> Tensor:
        return torch.randn(shape, device=images.device)

    images, shares = warped(torch.cat([images, shares], 1)).tensor_split([channels], 1)
    images = images * torch.exp(0.15 * normal(count, 1, 1, 1) + 0.1 * normal(count, channels, 1, 1))
    # Mixing focal planes resembles a small change of focus.
    mixed = torch.einsum("bij,bsjhw->bsihw", normal(count, planes, planes), images.unflatten(1, (-1, planes)))
    images = images + 0.15 * mixed.flatten(1, 2)
    clutter, noise = torch.rand(2, count, 1, 1, 1, device=images.device)
    if brightfield:  # a faint copy of another crop, as of cells and dirt out of the plane
        images = images + 0.4 * clutter * images.roll(1, 0)
    return images + 0.2 * noise * torch.randn_like(images), shares.clamp(0, 1)
