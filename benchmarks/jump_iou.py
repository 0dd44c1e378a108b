"""Nuclei from brightfield, with each plate of jump held out in turn, against labels that no setting of ours can change.

    ./run python benchmarks/jump_iou.py [SEEDS] [PLATE...]

Each run has default settings and one core, and lies in results/jump-held-out/. Finished ones are only scored again.
The labels: the Hoechst image blurred with sigma 1.5, and cut at the mean of its Otsu and Li thresholds.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import pandas as pd
import tifffile
from numpy.typing import NDArray
from skimage.filters import gaussian, threshold_li, threshold_otsu

from topoplate.results import read_json

PLATES = ["plate_b", "plate_a", "plate_c"]


def fixed_labels(path: str) -> NDArray:
    smooth = gaussian(tifffile.imread(path), 1.5, preserve_range=True)
    return smooth > (threshold_otsu(smooth) + threshold_li(smooth)) / 2


def pooled_iou(results: Path) -> float:
    fields = pd.read_csv(results / "tables/manifest.csv").merge(pd.read_csv(results / "tables/split.csv"))
    shared = joined = 0
    for field in fields.query("channel == 'nuclei' and split == 'test'").itertuples():
        truth = fixed_labels(field.path)
        predicted = tifffile.imread(results / f"masks/brightfield/{field.plate}/{field.well}_f{field.field}.tif") > 0
        shared, joined = shared + (truth & predicted).sum(), joined + (truth | predicted).sum()
    return shared / joined


def held_out(seed: int, plate: str) -> dict[str, object]:
    results = Path(f"results/jump-held-out/{plate}_{seed}")
    settings = [f"results={results}", f"seed={seed}", f"split={{test: {{plate: [{plate}]}}}}"]
    command = ["snakemake", "segment", "masks", "--cores=1", "--configfile=config/jump.yaml", "--config", *settings]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    own = pd.read_csv(results / "tables/segmentation.csv").iloc[0]
    training = read_json(results / "models/brightfield/model.json")["training"]
    scores = {"iou": pooled_iou(results), "iou_own_truth": own.iou, "object_f1": own.object_f1}
    return {"plate": plate, "seed": seed} | scores | {"count_bias": own.count_bias, "minutes": training["seconds"] / 60}


if __name__ == "__main__":
    runs = product(range(int(sys.argv[1]) if sys.argv[1:] else 3), sys.argv[2:] or PLATES)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        table = pd.DataFrame(pool.map(lambda run: held_out(*run), runs)).set_index(["plate", "seed"])
    print(table.sort_index().round(3), table.groupby("plate").mean().round(3), sep="\n\n")
