"""Where the jobs will run: how many GPUs a network gets there, and the most that a job may ask for."""

import math
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field, replace

from topoplate.errors import UserError, did_you_mean, listed

MIN_DRIVER_VERSION, MIN_COMPUTE_CAPABILITY = 580, 7.5  # of the pinned torch, which is built for CUDA 13


@dataclass(frozen=True)
class Partition:
    name: str = ""
    cores: float = math.inf  # of its largest node, as are the next two
    mem_mb: float = math.inf
    gpus: int = 0
    minutes: float = math.inf


@dataclass(frozen=True)
class Site:
    gpus: int  # for each training
    usual: Partition = Partition()
    for_gpus: Partition = Partition()
    account: str = ""
    notes: list[str] = field(default_factory=list)


def output_of(*command: str) -> list[str]:
    """Nothing where the program is not installed."""
    if not shutil.which(command[0]):
        return []
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()


def this_machine(gpus: int | str) -> Site:
    """The driver is asked, since the process that plans the run has no torch."""
    if isinstance(gpus, int):
        return Site(gpus)
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return Site(0)
    if not any(line.startswith("GPU ") for line in output_of("nvidia-smi", "-L")):
        return Site(0)
    cards = output_of("nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader")
    if cards and (match := re.fullmatch(r"(\d+)[\d.]*, (\d+\.\d)", cards[0])):
        driver_version, compute_capability = int(match[1]), float(match[2])
        if driver_version < MIN_DRIVER_VERSION or compute_capability < MIN_COMPUTE_CAPABILITY:
            note = (
                f"Networks run on the CPU: torch needs NVIDIA driver {MIN_DRIVER_VERSION} and compute capability "
                f"{MIN_COMPUTE_CAPABILITY} or later, and this machine has {driver_version} and {compute_capability}. "
                "With another build of torch that supports this GPU, set gpus: 1."
            )
            return Site(0, notes=[note])
    return Site(1)


def minutes_in(limit: str) -> float:
    """From sinfo's [days-][hours:]minutes:seconds."""
    if not limit[:1].isdigit():
        return math.inf
    days, _, clock = limit.rpartition("-")
    hours, minutes, _ = map(int, ["0", *clock.split(":")][-3:])
    return 1440 * int(days or 0) + 60 * hours + minutes


def gpus_in(resources: str) -> int:
    """From sinfo's gpu:4 or gpu:a100:2(S:0-1),gpu:v100:1."""
    kinds = (kind.partition("(")[0].split(":") for kind in resources.split(","))
    return sum(int(kind[-1]) for kind in kinds if kind[0] == "gpu" and kind[-1].isdigit())


def partitions_in(lines: list[str]) -> dict[str, Partition]:
    """By name, with the default one under "" too."""
    found: dict[str, Partition] = {}
    for line in lines:
        starred, cores, memory, limit, resources = line.split("|")
        earlier = found.get(name := starred.rstrip("*"), Partition(name, 0, 0))
        mem_mb = max(int(memory), earlier.mem_mb)
        found[name] = Partition(
            name,
            max(int(cores), earlier.cores),
            mem_mb if mem_mb > 1 else math.inf,  # 1 is Slurm's way of saying that the site has not set any
            max(gpus_in(resources), earlier.gpus),
            minutes_in(limit),
        )
        found |= {"": found[name]} if starred != name else {}
    return found


def slurm_site(gpus: int | str, account: str, partition: str, gpu_partition: str) -> Site:
    """Where sinfo does not answer, as in a dry run on a laptop, the settings are taken on trust."""
    known = partitions_in(output_of("sinfo", "--noheader", "--exact", "--all", "--format=%P|%c|%m|%l|%G"))
    for name in f"{partition},{gpu_partition}".split(","):
        if name and known and name not in known:
            names = sorted(set(known) - {""})
            raise UserError(
                f'The profile names the partition "{name}", but there are: {listed(names)}.{did_you_mean(name, names)}'
            )
    # The default partition goes unnamed, so that Snakemake's own ways of naming one still work.
    usual = replace(known.get(partition, Partition()), name=partition)
    for_gpus = known.get(gpu_partition, Partition(gpu_partition, gpus=1)) if gpu_partition else usual
    others = listed(sorted({own.name for own in known.values() if own.gpus}))
    remedy = f"Set gpu_partition in cluster/config.yaml; the partitions with GPUs are: {others}."
    if isinstance(gpus, str):
        notes = [f"Networks run without a GPU. {remedy}"] if not for_gpus.gpus and others != listed([]) else []
        return Site(min(1, for_gpus.gpus), usual, for_gpus, account, notes)
    if (own := known.get(gpu_partition or partition)) and gpus > own.gpus:
        advice = "Lower gpus." if own.gpus else remedy
        raise UserError(f'config: gpus is {gpus}, but a node of "{own.name}" has {own.gpus} at most. {advice}')
    return Site(gpus, usual, for_gpus, account)
