"""Point clouds to silhouettes and landscapes, beside giotto-tda in its own environment.

That is found among ./run's environments, or named by the variable GIOTTO_PYTHON.
"""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from timing import Row, on_cores, seconds
from topoplate.locations import ROOT
from topoplate.topology.curves import landscapes, silhouette
from topoplate.topology.diagrams import alpha_diagrams
from topoplate.topology.feature_sets import LAYERS, RESOLUTION

GRID = np.linspace(0, 512, RESOLUTION)


def curves(clouds: NDArray) -> list:
    diagrams = (bars for cloud in clouds for bars in alpha_diagrams(cloud))
    return [(silhouette(bars, GRID), landscapes(bars, GRID, LAYERS)) for bars in diagrams]


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    built = [str(own.parents[3] / "bin/python") for own in ROOT.glob(".envs/rules/*/lib/*/site-packages/gtda")]
    if not (python := os.environ.get("GIOTTO_PYTHON") or next(iter(built), "")):
        print("| giotto-tda is not installed: run  ./run fetch --config 'classify={features: giotto}' | | | | |")
        return
    for points in (100, 1000, 4000):
        np.save(file := scratch / "clouds.npy", clouds := np.random.default_rng(0).uniform(0, 2048, (30, points, 2)))
        command = [python, str(Path(__file__).with_name("plain_giotto.py")), str(file)]
        with on_cores(1):
            theirs = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
            ours = seconds(partial(curves, clouds), 3)
        yield Row(f"A cloud of {points:,} points to curves", ours / len(clouds), theirs / len(clouds))
