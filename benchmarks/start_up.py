"""What it costs to do nothing: the command's help, a finished run, and planning a large one."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from timing import Row, run_workflow, seconds
from topoplate.locations import DEMO_CONFIG


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    command = [sys.executable, "-m", "topoplate.cli", "--help"]
    yield Row("`topoplate --help`", seconds(lambda: subprocess.run(command, check=True, capture_output=True), 5))
    demo = yaml.safe_load(DEMO_CONFIG.read_text())
    yield Row("The demo, on two cores", run_workflow(scratch, demo, cores=2))
    yield Row("The demo again, with nothing to do", sorted(run_workflow(scratch, demo, cores=2) for _ in range(3))[1])
    large = demo | {"results": "large", "simulate": {"plates": 10, "wells_per_type": 37, "fields": 9}}
    yield Row("A dry run of 10,000 fields", run_workflow(scratch, large, "--dry-run"))
