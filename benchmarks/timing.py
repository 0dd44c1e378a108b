"""What the benchmarks share: a clock, and real runs of the workflow in a scratch folder."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from topoplate.locations import ROOT

SNAKEMAKE = ("snakemake", f"--snakefile={ROOT / 'Snakefile'}")


class Row(NamedTuple):
    work: str
    ours_s: float
    baseline_s: float | None = None
    note: str = ""

    def __str__(self) -> str:
        against = f"{self.baseline_s:.3g} s | {self.baseline_s / self.ours_s:.1f}" if self.baseline_s else "|"
        return f"| {self.work} | {self.ours_s:.3g} s | {against} | {self.note} |"


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The median of the repeats, after a first go to warm up if there are several."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times[-repeats:])[repeats // 2]


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """This process, and what it starts. Only Linux can say so."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_workflow(
    folder: Path, config: dict, *targets: str, cores: int = 1, launcher: Sequence[str] = SNAKEMAKE
) -> float:
    """Returns its seconds."""
    (file := folder / "config.json").write_text(json.dumps(config))
    command = [*launcher, *targets, f"--cores={cores}", f"--configfile={file}"]
    with on_cores(cores):
        return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def job_seconds(log: Path) -> tuple[float, float]:
    """A job's work by the clock, and all its time on the processor, which includes its imports."""
    ((clock, processor),) = re.findall(r"Done in ([\d.]+) s; ([\d.]+) s of processor", log.read_text())
    return float(clock), float(processor)
