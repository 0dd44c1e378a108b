"""Every speed benchmark, beside its baseline, as the table of docs/speed.md: speed.py DATA [NAME...]

DATA holds the folders jump, raman and phases. It takes about 40 minutes, on an otherwise idle machine.
"""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

import brightfield_speed
import classifier_speed
import giotto_speed
import rips
import sparse_coding
import spots
import stain_to_features
import start_up
from timing import Row

BENCHMARKS: dict[str, Callable[[Path, Path], Iterable[Row]]] = {
    "stain": stain_to_features.rows,
    "cores": stain_to_features.two_cores,
    "interfaces": stain_to_features.interfaces,
    "brightfield": brightfield_speed.rows,
    "giotto": giotto_speed.rows,
    "classifiers": classifier_speed.rows,
    "start": start_up.rows,
    "rips": rips.rows,
    "coding": sparse_coding.rows,
    "spots": spots.rows,
}

if __name__ == "__main__":
    cv2.setNumThreads(1)
    print("| Work | topoplate | Baseline | Times faster | |\n|---|---|---|---|---|")
    for name in sys.argv[2:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
            for row in BENCHMARKS[name](Path(sys.argv[1]).absolute(), Path(scratch)):
                print(row, flush=True)
