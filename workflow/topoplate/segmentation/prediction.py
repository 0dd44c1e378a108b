"""Applying a network to whole fields."""

from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from topoplate.segmentation.devices import Device
from topoplate.segmentation.model import Model
from topoplate.segmentation.networks import padded_for
from topoplate.segmentation.tiles import blend, fold, unfold

TILE, OVERLAP = 1024, 128


@torch.inference_mode()
def tile_probabilities(network: nn.Module, tile: NDArray, device: Device, flips: bool = False) -> NDArray:
    """With `flips`, the mean over the four mirror images."""
    # Cast, padded and laid out once for all views: each of those costs as much as a layer.
    image = torch.from_numpy(np.ascontiguousarray(tile))[None].to(
        device.kind, getattr(torch, device.precision), memory_format=torch.channels_last
    )
    image, views = padded_for(network, image), []
    with device.autocast():
        for axes in ((), (2,), (3,), (2, 3)) if flips else ((),):
            views.append(network(image.flip(axes)).contiguous().flip(axes).float().softmax(1)[0])
    return torch.stack(views).mean(0)[:, : tile.shape[1], : tile.shape[2]].cpu().numpy()


def fold_normalisation(network: nn.Module) -> None:
    """Into the convolutions before it, in place. The network can then only predict."""
    for block in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for number, (first, second) in enumerate(pairwise(list(block))):
            if isinstance(first, nn.Conv2d) and type(second) is nn.BatchNorm2d:
                block[number], block[number + 1] = fuse_conv_bn_eval(first, second), nn.Identity()


def blended_probabilities(network: nn.Module, image: NDArray, device: Device, flips: bool = False) -> NDArray:
    return blend(image, lambda tile: tile_probabilities(network, tile, device, flips), TILE, OVERLAP)


def probabilities_of(model: Model, image: NDArray, device: Device, flips: bool) -> NDArray:
    """Of the background and each class, at the prepared image's size."""
    network = model.network.to(device.kind, memory_format=torch.channels_last)
    if model.intake.tiling != "fold":
        return blended_probabilities(network, image, device, flips)
    tiles = [tile_probabilities(network, tile, device, flips) for tile in fold(image, model.intake.size)]
    return unfold(np.stack(tiles), image.shape[1:])
