"""Where an encoder's first weights come from."""

import shutil
from pathlib import Path

from topoplate.errors import UserError
from topoplate.files import replacing

RANDOM, IMAGENET = "random", "imagenet"
WITHOUT_ENCODER = ("small_unet", "original_unet")


def hub_name(encoder: str) -> str:
    return f"timm/{encoder}.a1_in1k" if encoder.startswith("resne") else f"smp-hub/{encoder}.imagenet"


def fetch_encoder(encoder: str, path: str | Path) -> None:
    from huggingface_hub import hf_hub_download  # planning imports this module, and has no such package

    try:
        cached = hf_hub_download(hub_name(encoder), "model.safetensors")
    except OSError as error:
        raise UserError(
            f"The weights {hub_name(encoder)} could not be fetched from Hugging Face ({error}). Run the target "
            '"fetch" where there is a network, or name a downloaded model.safetensors as the experiment\'s weights.'
        ) from None
    with replacing(path) as draft:
        shutil.copyfile(cached, draft)
