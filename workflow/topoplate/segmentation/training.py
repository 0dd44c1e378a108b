"""From examples to a trained model."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from topoplate.errors import UserError
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.segmentation.augmentation import augment
from topoplate.segmentation.checkpoints import Checkpoint
from topoplate.segmentation.devices import Device
from topoplate.segmentation.experiments import Training
from topoplate.segmentation.familiarity import usual_looks
from topoplate.segmentation.fitting import fit
from topoplate.segmentation.inputs import Intake
from topoplate.segmentation.learner import Learner
from topoplate.segmentation.lessons import Lesson, lesson_from, spread_over, wells_of
from topoplate.segmentation.model import Design, Model
from topoplate.segmentation.networks import load_encoder
from topoplate.segmentation.schedule import plan_schedule
from topoplate.segmentation.validation import register
from topoplate.stores import Record

MOST_LOOKED_AT = 100  # examples


@dataclass(frozen=True)
class Course:
    """All that one network's training needs. It can be sent to other processes."""

    examples: list[Record]
    intake: Intake
    classes: tuple[str, ...]
    settings: Training
    seed: int = 0
    encoder_file: str | None = None
    checkpoint: Checkpoint | None = None
    report: Callable[[str], None] = print
    channels: tuple[str, ...] = ()  # what the files call the input, in order

    @property
    def planes(self) -> int:
        return self.examples[0].facts["planes"]

    def starting_point(self, design: Design) -> tuple[nn.Module, dict[str, Any]]:
        """A network, and the experience that it already has."""
        if not self.settings.start_from:
            network = design.build()
            if self.encoder_file:
                load_encoder(network, self.encoder_file)
            return network, {"wells": {}, "wells_known": True}
        earlier = Model.load(Path(self.settings.start_from))
        if earlier.design.channels != design.channels:
            raise UserError(
                f"These fields have {self.planes} focal planes, and the model in {self.settings.start_from} needs "
                f"{earlier.planes}. Check plates.channels.brightfield, or train without start_from."
            )
        return earlier.network, earlier.experience

    def experience(self, lesson: Lesson, earlier: dict[str, Any]) -> dict[str, Any]:
        wells, earlier_wells = wells_of(self.examples), earlier["wells"]
        wells = {
            plate: sorted({*wells.get(plate, []), *earlier_wells.get(plate, [])}) for plate in earlier_wells | wells
        }
        labelled = spread_over(
            [own for own in lesson.training + lesson.validation if own.facts["anchors"]], MOST_LOOKED_AT
        )
        looks = usual_looks(example.arrays["image"][: self.planes].astype(np.float32) for example in labelled)
        return {"channels": self.channels, "wells": wells, "wells_known": earlier["wells_known"], "looks": looks}

    def train(self, device: Device) -> tuple[Model, pd.DataFrame]:
        """The model and its history. Of several processes, the first has them."""
        settings, intake = self.settings, self.intake
        report = self.report if device.rank == 0 else lambda _: None
        registered = settings.register and intake.input == BRIGHTFIELD and intake.tiling != "fold"
        lesson = lesson_from(self.examples, registered, report)
        shapes = [example.arrays["image"].shape for example in lesson.training]
        sizes = [shape[1:] for shape in shapes]
        schedule = plan_schedule(settings, sizes, intake.tiling != "blend", device.kind, device.processes)
        report(f"{len(shapes)} training and {len(lesson.validation)} validation images, {device}")
        torch.manual_seed(self.seed)
        design = Design(settings.network, settings.encoder, shapes[0][0], self.classes, settings.width)
        network, earlier = self.starting_point(design)
        varied = partial(augment, planes=self.planes, brightfield=intake.input == BRIGHTFIELD)
        learner = Learner(
            network.to(device.kind, memory_format=torch.channels_last), settings, schedule, device, varied
        )
        history, seconds = fit(learner, lesson, self.seed, self.checkpoint, report)
        record = asdict(settings) | asdict(schedule)
        record |= {
            "chosen_step": next((row["step"] for row in history.to_dict("records") if row["chosen"]), None),
            "training_images": len(shapes),
            "validation_images": len(lesson.validation),
            "device": device.kind,
            "processes": device.processes,
            "precision": device.precision,
            "threads": torch.get_num_threads(),
            "seconds": round(seconds, 1),
            "seed": self.seed,
            "torch": str(torch.__version__),
        }
        registration = device.from_first(lambda: register(network.eval(), lesson.landmarks, device))
        return Model(network.eval(), design, intake, registration, record, self.experience(lesson, earlier)), history
