"""Two U-Nets: the original, and a small one that is quick on a processor."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolutions(inputs: int, outputs: int, first: type[nn.Conv2d] = nn.Conv2d) -> nn.Sequential:
    layers: list[nn.Module] = []
    for kind, width in ((first, inputs), (nn.Conv2d, outputs)):
        layers += [kind(width, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


def descend(blocks: nn.ModuleList, images: Tensor) -> list[Tensor]:
    """Each level's features, halved in size from one to the next."""
    levels = [blocks[0](images)]
    for block in blocks[1:]:
        levels.append(block(functional.max_pool2d(levels[-1], 2)))
    return levels


class FoldingConvolution(nn.Conv2d):
    """3 x 3 on pixels that are folded 2 x 2 into channels. Unfolding the kernel instead spares a copy of the image."""

    def forward(self, images: Tensor) -> Tensor:
        return functional.conv2d(images, functional.pixel_shuffle(self.weight, 2), self.bias, stride=2, padding=2)


class SmallUNet(nn.Module):
    """A U-Net that folds 2 x 2 pixels into channels first, so that no layer runs at full size."""

    def __init__(self, channels: int, classes: int, widths: tuple[int, ...] = (32, 48, 64, 96)) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [convolutions(4 * channels, widths[0], FoldingConvolution), *map(convolutions, widths, widths[1:])]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(deep, shallow, 1) for shallow, deep in pairwise(widths))
        self.up = nn.ModuleList(convolutions(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], 4 * classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        *skips, features = descend(self.down, images)
        for level, skip in reversed(list(enumerate(skips))):
            features = self.up[level](skip + functional.interpolate(self.narrow[level](features), scale_factor=2))
        return functional.pixel_shuffle(self.head(features), 2)


class OriginalUNet(nn.Module):
    """Ronneberger's five levels, with padding so that the output keeps its size, and with batch normalisation."""

    def __init__(self, channels: int, classes: int, width: int) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(5)]
        self.down = nn.ModuleList(map(convolutions, (channels, *widths[:-1]), widths))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(deep, shallow, 2, 2) for shallow, deep in pairwise(widths))
        self.up = nn.ModuleList(convolutions(deep, shallow) for shallow, deep in pairwise(widths))
        self.head = nn.Conv2d(width, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        *skips, features = descend(self.down, images)
        for level, skip in reversed(list(enumerate(skips))):
            features = self.up[level](torch.cat([skip, self.enlarge[level](features)], 1))
        return self.head(features)
