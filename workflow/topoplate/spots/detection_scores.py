"""Detected objects against the known spots of a simulation."""

from pathlib import Path

import pandas as pd
import tifffile

from topoplate.plates.pixels import Labels


def detection_counts(labels: Labels, truth: pd.DataFrame) -> dict[str, int]:
    """A spot is found if an object touches the 3 x 3 pixels at its centre. An object that touches none is false."""
    touched = [labels[y - 1 : y + 2, x - 1 : x + 2].ravel() for x, y in truth[["x", "y"]].to_numpy(int)]
    real = {int(number) for patch in touched for number in patch} - {0}
    found = sum(patch.any() for patch in touched)
    return {"spots": len(truth), "found": int(found), "objects": int(labels.max()), "real": len(real)}


def detection_table(mask_paths: dict[str, Path], images: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """By the label of the images. Those of the background have nothing to find."""
    counts = pd.DataFrame(
        detection_counts(tifffile.imread(mask_paths[name]), truth[truth["image"] == name]) for name in images["image"]
    )
    table = counts.groupby(images["label"].to_numpy()).sum().query("spots > 0").reset_index(names="label")
    return table.assign(recall=table["found"] / table["spots"], precision=table["real"] / table["objects"])
