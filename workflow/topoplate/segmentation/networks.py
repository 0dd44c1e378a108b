"""Networks by name. Each maps (batch, channels, height, width) to logits of the same height and width."""

from collections import OrderedDict

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from topoplate.errors import UserError
from topoplate.segmentation.unets import OriginalUNet, SmallUNet

SIDE_MULTIPLE = 32  # every network halves its input at most five times
LEAST_SIDES = {"PAN": 256}  # it pools three more times


class Deepest(nn.Module):
    def forward(self, levels: list[Tensor]) -> Tensor:
        return levels[-1]


def fcn(encoder: str, channels: int, classes: int) -> nn.Module:
    """torchvision's FCN on any encoder: dilated to an eighth of the size, two layers, then enlarged."""
    from segmentation_models_pytorch.encoders import get_encoder
    from torchvision.models.segmentation.fcn import FCNHead

    body = get_encoder(encoder, channels, output_stride=8)
    head, enlarge = FCNHead(body.out_channels[-1], classes), nn.Upsample(scale_factor=8, mode="bilinear")
    return nn.Sequential(OrderedDict(encoder=body, deepest=Deepest(), head=head, enlarge=enlarge))


def build_network(name: str, encoder: str, width: int, channels: int, classes: int) -> nn.Module:
    """An untrained network. `classes` counts the background. Nothing is downloaded."""
    if name == "small_unet":
        return SmallUNet(channels, classes)
    if name == "original_unet":
        return OriginalUNet(channels, classes, width)
    if name == "fcn":
        return fcn(encoder, channels, classes)
    import segmentation_models_pytorch as smp  # takes seconds, and the default network does without

    network: nn.Module = smp.create_model(name, encoder, encoder_weights=None, in_channels=channels, classes=classes)
    return network


def load_encoder(network: nn.Module, path: str) -> None:
    """Weights made for RGB. With another number of channels, the first layer's are shared out among them."""
    from timm.models import adapt_input_conv

    first, own = next(network.encoder.named_parameters())
    try:
        weights = load_file(path)
        if weights[first].shape[1] != own.shape[1]:
            weights[first] = adapt_input_conv(own.shape[1], weights[first])
        network.encoder.load_state_dict(weights)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise UserError(f"{path} is no safetensors file of this encoder's weights: {str(error)[:200]}") from None


def padded_for(network: nn.Module, images: Tensor) -> Tensor:
    """To a size that the network takes, at the right and the bottom."""
    height, width = images.shape[-2:]
    least_side = LEAST_SIDES.get(type(getattr(network, "module", network)).__name__, 2 * SIDE_MULTIPLE)
    right, bottom = (max(-side % SIDE_MULTIPLE, least_side - side) for side in (width, height))
    if right or bottom:
        images = functional.pad(images, (0, right, 0, bottom), mode="replicate")
    return images.contiguous(memory_format=torch.channels_last)


def logits_at_any_size(network: nn.Module, images: Tensor) -> Tensor:
    logits: Tensor = network(padded_for(network, images))
    return logits[..., : images.shape[-2], : images.shape[-1]].float()
