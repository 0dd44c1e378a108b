"""A short training on jump, and then a brightfield file to separate nuclei beside a ResNet-34 U-Net."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
import torch
import yaml
from scipy import ndimage
from segmentation_models_pytorch import Unet

from jump_iou import pooled_iou
from timing import Row, job_seconds, run_workflow, seconds
from topoplate.locations import ROOT
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.fields import Field
from topoplate.plates.selection import ImageRef
from topoplate.segmentation.devices import choose_device
from topoplate.segmentation.model import Model
from topoplate.segmentation.predicted_records import predicted_records

STEPS, SEEDS = 750, 3  # as many as fit in a minute


@torch.inference_mode()
def plain_nuclei(network: torch.nn.Module, paths: list[str]) -> np.ndarray:
    planes = torch.from_numpy(np.stack([tifffile.imread(path) for path in paths]).astype(np.float32))
    planes = torch.nn.functional.pad((planes - planes.mean()) / planes.std(), (0, 8, 0, 8))  # to a multiple of 32
    return ndimage.label(network(planes[None])[0, 0].numpy() > 0)[0]


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    config = yaml.safe_load((ROOT / "config" / "jump.yaml").read_text()) | {"results": "results"}
    config |= {"public": {"name": "jump", "local_copy": str(data)}, "experiments": {"brightfield": {"steps": STEPS}}}
    times, ious, results = [], [], scratch / "results"
    for seed in range(SEEDS):
        run_workflow(scratch, config | {"seed": seed}, "segment", "masks")
        times.append(job_seconds(results / "logs/train/brightfield.log")[1])
        ious.append(pooled_iou(results))
    note = f"IoU {np.mean(ious):.3f} on `plate_b`; seeds: {', '.join(f'{iou:.3f}' for iou in ious)}"
    yield Row(f"Training for {STEPS} steps", float(np.mean(times)), note=note)

    manifest = pd.read_csv(results / "tables/manifest.csv").query("channel == @BRIGHTFIELD")
    stacks = [list(own["path"]) for _, own in manifest.groupby(["plate", "well", "field"])]
    model, network = Model.load(results / "models/brightfield"), Unet("resnet34", encoder_weights=None).eval()
    fields = [Field("", "", {BRIGHTFIELD: list(map(ImageRef, own))}, model.intake.pixel_size_um) for own in stacks]
    best = choose_device(0, 1).precision
    baseline = seconds(lambda: plain_nuclei(network, stacks[0]), 3)
    for precision, flips in dict.fromkeys([(best, True), ("float32", True), ("float32", False)]):
        device = choose_device(0, 1, precision)
        ours = seconds(lambda: list(predicted_records(model, fields, device, flips)), 3) / len(fields)  # noqa: B023
        yield Row(f"Brightfield to nuclei, {precision}{'' if flips else ', `flips: false`'}", ours, baseline)
