"""The training loop: rounds of steps, each followed by validation and a checkpoint."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import torch
from torch import Tensor

from topoplate.errors import UserError
from topoplate.segmentation.batches import Batches
from topoplate.segmentation.checkpoints import Checkpoint
from topoplate.segmentation.learner import Learner
from topoplate.segmentation.lessons import Lesson
from topoplate.segmentation.registration import Registration
from topoplate.segmentation.validation import register, validate

IOU_NOISE = 0.01  # a few validation fields cannot tell closer scores apart, so the later weights win


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0
    registration: tuple[float, ...] = Registration().terms
    history: list[dict[str, float]] = field(default_factory=list)
    best_iou: float = -1
    best_step: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def take_stock(learner: Learner, lesson: Lesson, progress: Progress, training_loss: float) -> str:
    """Validate, note the result, and keep the weights if they are the best so far. Returns a line for the user."""
    network, schedule, step = learner.network, learner.schedule, progress.step
    registration = Registration(progress.registration)
    scores = validate(network, lesson.validation, learner.settings.loss, registration, learner.device)
    epoch = {"epoch": len(progress.history) + 1} if learner.settings.epochs else {}
    row = {"step": step, **epoch, "learning_rate": schedule.rate(step - 1), "training_loss": training_loss}
    progress.history.append(row | scores)
    iou = scores["validation_iou"]
    if learner.settings.keep == "last":
        progress.best_step = step
    elif math.isnan(iou) or iou >= progress.best_iou - IOU_NOISE:
        progress.best_weights, progress.best_step = copy.deepcopy(network.state_dict()), step
        progress.best_iou = max(progress.best_iou, iou)
    validated = "" if math.isnan(iou) else f", validation IoU {iou:.3f}"
    left = progress.seconds * (schedule.steps / step - 1) / 60
    return f"step {step} of {schedule.steps}: loss {training_loss:.3f}{validated}, about {left:.1f} min left"


def fit(
    learner: Learner, lesson: Lesson, seed: int, checkpoint: Checkpoint | None, report: Callable[[str], None]
) -> tuple[pd.DataFrame, float]:
    """Leaves the network with the weights to keep. Returns the history, and the seconds taken."""
    schedule, device, progress = learner.schedule, learner.device, Progress()
    if checkpoint and (state := checkpoint.load()):
        for name, part in learner.parts().items():
            part.load_state_dict(state[name])
        progress = Progress(**state["progress"])
        report(f"resuming after step {progress.step}")
    elif checkpoint and checkpoint.path.exists():
        report("starting afresh, since the checkpoint is of other settings, examples or precision")
    start = time.monotonic() - progress.seconds
    for steps in schedule.rounds(after=progress.step):
        torch.manual_seed(hash((seed, steps.start, device.rank)))
        registration = Registration(progress.registration)
        batches = Batches(lesson.training, schedule.batch, schedule.crop, seed, device, registration)
        if not math.isfinite(loss := learner.learn(steps, batches.on_device(steps))):
            raise UserError(f"Training diverged before step {steps.stop}. Lower the experiment's learning_rate.")
        progress.step, progress.seconds = steps.stop, time.monotonic() - start
        if steps.start < schedule.steps // 6 <= steps.stop:  # by now the network finds enough nuclei to go by
            progress.registration = device.from_first(lambda: register(learner.network, lesson.landmarks, device).terms)
        if device.rank == 0:
            line = take_stock(learner, lesson, progress, loss)
            if checkpoint and progress.step < schedule.steps:
                state = {name: part.state_dict() for name, part in learner.parts().items()}
                checkpoint.save_if_due(state | {"progress": vars(progress)})
            report(line)
    if progress.best_weights:
        learner.network.load_state_dict(progress.best_weights)
    history = [row | {"chosen": "yes" if row["step"] == progress.best_step else ""} for row in progress.history]
    return pd.DataFrame(history), time.monotonic() - start
