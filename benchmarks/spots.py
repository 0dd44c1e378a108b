"""The spot detector beside its rivals: spots.py simulation | foci FOLDER"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from skimage.feature import blob_log
from skimage.filters import threshold_otsu
from skimage.measure import label
from sklearn.metrics import cohen_kappa_score
from threadpoolctl import threadpool_limits

from plain_spots import plain_objects
from timing import Row
from topoplate.plates.images import listed_image
from topoplate.plates.selection import ImageRef
from topoplate.simulate.spots import simulate_spots
from topoplate.spots.detection import Detector, label_objects, respond
from topoplate.spots.detection_scores import detection_counts
from topoplate.spots.objects import measure_objects

SEEDS = 40
NOISE_SERIES = [(20, 50, 4, noise) for noise in (16, 32, 64, 96)]
MIXTURES = [(*counts, 6, noise) for counts in ((50, 1), (25, 25), (1, 50)) for noise in (16, 32)]
LOG_THRESHOLDS = (0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 0.12, 0.15)


def ours(image: NDArray, fence: bool = False) -> NDArray:
    return label_objects(respond(image, detector := Detector(peak_fence=fence)), detector)


def log_blobs(image: NDArray, threshold: float) -> NDArray:
    labels = np.zeros(image.shape, np.int32)
    for number, (y, x, _) in enumerate(blob_log(image, 2, 4, 3, threshold, overlap=1), 1):
        cv2.circle(labels, (int(x), int(y)), 2, number, -1)
    return labels


def scores(find: Callable[[NDArray], NDArray], case: tuple[int, int, int, int], seeds: range) -> pd.Series:
    simulated = (simulate_spots(*case, seed) for seed in seeds)
    counts = pd.DataFrame(detection_counts(find(image), truth) for image, truth in simulated)
    shares = {"recall": counts["found"] / counts["spots"], "precision": counts["real"] / counts["objects"].clip(1)}
    return pd.DataFrame(shares).mean()


def simulation() -> pd.DataFrame:
    """blob_log gets the threshold with the best F1 at each noise level, on other seeds. Ours is never tuned."""
    rows = {}
    for case in NOISE_SERIES + MIXTURES:
        methods: dict[str, Callable] = {"ours": ours, "with the fence": partial(ours, fence=True)}
        if case in NOISE_SERIES:
            tried = [scores(partial(log_blobs, threshold=own), case, range(1000, 1006)) for own in LOG_THRESHOLDS]
            best = LOG_THRESHOLDS[np.argmax([own.prod() / (own.sum() or 1) for own in tried])]
            methods["otsu"] = lambda image: label(image > threshold_otsu(image))
            methods["blob_log"] = partial(log_blobs, threshold=best)
        rows[case] = pd.concat({name: scores(find, case, range(SEEDS)) for name, find in methods.items()})
    return pd.DataFrame(rows).T.round(3)


def detect_and_measure(image: NDArray) -> pd.DataFrame:
    return measure_objects(label_objects(response := respond(image, Detector()), Detector()), response)


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    trials = []
    for seed in range(7):
        image, start = (4000 * simulate_spots(320, 800, 4, 32, seed, 2048)[0]).astype(np.uint16), time.perf_counter()
        found, between = detect_and_measure(image), time.perf_counter()
        plain, end = plain_objects(image), time.perf_counter()
        trials.append((between - start, end - between, (found[list(plain)].sum() / plain.sum() - 1).abs().max()))
    ours_s, baseline_s, difference = np.median(trials, axis=0)
    yield Row("Spots and their features, 2048 px", ours_s, baseline_s, f"sums of features differ by {difference:.1%}")


def foci(folder: str) -> pd.DataFrame:
    """A candidate counts as a focus if an object of the green channel touches it, with the default settings."""
    ratings = pd.read_csv(Path(folder, "ratings.csv"))
    labels = {path: ours(listed_image([ImageRef(str(Path(folder, path)), 1)])) for path in ratings["path"].unique()}
    calls = ratings.filter(like="rater") >= 5
    calls["ours"] = [
        labels[path][y - 1 : y + 2, x - 1 : x + 2].any() for path, x, y in ratings[["path", "x", "y"]].to_numpy()
    ]
    return pd.DataFrame(
        {
            "pair": f"{a}, {b}",
            "agreement": (calls[a] == calls[b]).mean(),
            "kappa": cohen_kappa_score(calls[a], calls[b]),
        }
        for a, b in combinations(calls, 2)
    ).round(3)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1), pd.option_context("display.width", 200, "display.max_columns", 20):
        print(globals()[sys.argv[1]](*sys.argv[2:]))
