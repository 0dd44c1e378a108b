"""Memory and time that a job needs. benchmarks/scaling.py measures the costs; the requests add room to spare."""

from typing import NamedTuple

from topoplate.baselines import MOST_FOR_EXACT_SVM
from topoplate.planning.experiments import Experiment
from topoplate.segmentation.schedule import BATCHES, CROPS, STEP_LIMITS

SPARE_MEMORY, SPARE_TIME = 1.5, 4  # times the cost; clusters' disks and cores may be slower than those measured
LEAST_MINUTES = 10
SNAKEMAKE_MB, SNAKEMAKE_MB_PER_1000_FIELDS = 300, 3  # of the two processes that start each job
KERNEL_BYTES = 12  # for each pair of samples
CUDA_MB = 3000  # of the host's memory


class Size(NamedTuple):
    fields: int  # of the whole study
    megapixels: float  # of one field


class Needs(NamedTuple):
    mem_mb: float
    minutes: float


class Cost(NamedTuple):
    mb: float
    mb_per_megapixel: float = 0  # of one field
    mb_per_1000_fields: float = 0
    seconds_per_field: float = 0
    seconds_per_megapixel: float = 0  # of each field
    kernels: int = 0  # of SVMs, held at once


COSTS = {
    "brief": Cost(200),
    "simulate": Cost(200, 100, seconds_per_megapixel=0.5),
    "read": Cost(180, 8, seconds_per_field=0.01, seconds_per_megapixel=0.02),
    "calibrate": Cost(180, 60),
    "nuclei": Cost(200, 20, seconds_per_field=0.015, seconds_per_megapixel=0.03),
    "organelles": Cost(200, 50, seconds_per_megapixel=0.05),
    "diagrams": Cost(270, seconds_per_field=0.04),
    "tile": Cost(170, 20, seconds_per_megapixel=0.03),
    "predict": Cost(700, 40, seconds_per_megapixel=0.8),
    "compare": Cost(170, 25, 5, seconds_per_megapixel=0.015),
    "list": Cost(150, 0, 10, 0.001),
    "vectorise": Cost(1400, 0, 3, 0.013),  # in eight processes
    "giotto": Cost(220, 0, 3, 0.02),
    "cross_validate": Cost(300, 0, 210, 0.004, kernels=8),  # eight fits at a time
    "cnn": Cost(600, 0, 70, 0.55),
    "explain": Cost(300, 0, 30, 0.02),
    "tabulate": Cost(250, 0, 10, 0.01),
    "effects": Cost(300, 0, 30, 0.01),
    "score": Cost(270, 0, 30, 0.001),
    "plot": Cost(470, 30, 30, 0.0005),
    # For the studies, a "field" is one of their samples. A listed file may be a map, so these are generous.
    "spectra": Cost(1500, 0, 300, 0.3),
    "spectra_trial": Cost(1500, 0, 300, 2, kernels=1),
    "spectra_paper": Cost(1500, 0, 1000, 30, kernels=8),
    "find_spots": Cost(250, 60, seconds_per_field=0.1),
    "spots": Cost(600, 60, 500, 0.2),
    "movies": Cost(2500, seconds_per_field=1),
    "crops": Cost(700, 0, 60, 0.01),
    "crops_trial": Cost(700, 0, 250, 0.4, kernels=8),
}

# Training on a processor, for each pixel of a batch: microseconds of one core, and bytes.
SMALL_NETWORK, LARGE_NETWORK = (2.5, 1500), (130, 12000)
GPU_IN_CORES = 40  # a guess, on the slow side


def with_room(mb: float, seconds: float, size: Size) -> Needs:
    snakemake = SNAKEMAKE_MB + SNAKEMAKE_MB_PER_1000_FIELDS * size.fields / 1000
    return Needs(SPARE_MEMORY * mb + snakemake, LEAST_MINUTES + SPARE_TIME * seconds / 60)


def job_needs(job: str, fields: int, size: Size, gpu: bool = False) -> Needs:
    cost = COSTS[job]
    mb = cost.mb + cost.mb_per_megapixel * size.megapixels + cost.mb_per_1000_fields * fields / 1000 + gpu * CUDA_MB
    mb += cost.kernels * KERNEL_BYTES * min(0.8 * fields, MOST_FOR_EXACT_SVM) ** 2 / 1e6
    return with_room(mb, fields * (cost.seconds_per_field + cost.seconds_per_megapixel * size.megapixels), size)


def training_needs(experiment: Experiment, fields: int, size: Size, gpus: int) -> Needs:
    """What is "auto" is taken at its largest. A job that runs out of time resumes from its checkpoint."""
    task, settings, device = experiment.task, experiment.training, "cuda" if gpus else "cpu"
    side = settings.crop if isinstance(settings.crop, int) else CROPS[device] if task.tiling == "blend" else task.size
    batch = settings.batch if isinstance(settings.batch, int) else BATCHES[device]
    steps = settings.steps if isinstance(settings.steps, int) else STEP_LIMITS[device][1]
    examples = fields * (size.megapixels * 1e6 / task.size**2 if task.tiling == "fold" else 1)
    pixels = side**2 * (settings.epochs * examples if settings.epochs else steps * batch)
    microseconds, bytes_each = SMALL_NETWORK if settings.network == "small_unet" else LARGE_NETWORK
    mb = COSTS["predict"].mb + (gpus * 2 * CUDA_MB if gpus else batch * side**2 * bytes_each / 1e6)
    return with_room(mb, pixels * microseconds / 1e6 / (GPU_IN_CORES * gpus or 4), size)
