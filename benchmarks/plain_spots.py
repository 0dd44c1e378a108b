"""SPECHT's detector and our features in plain SciPy and scikit-image, as a baseline and as a check."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import ndimage, stats
from skimage.measure import label, regionprops


def plain_objects(pixels: NDArray, before: float = 3, after: float = 3, recall: float = 2) -> pd.DataFrame:
    def blur(image: NDArray, sigma: float) -> NDArray:
        return ndimage.gaussian_filter(image, sigma, mode="nearest", radius=2 * int(np.ceil(sigma)))

    image = (pixels - pixels.min()) / np.ptp(pixels)
    first = blur(image, before)
    curvature = np.maximum(-blur(ndimage.laplace(first, mode="nearest"), after), 0)
    logs = np.log(curvature[curvature > 3e-7])
    threshold = np.exp(logs.mean() + stats.kurtosis(curvature, axis=None) ** 0.25 / recall * logs.std())
    labels = label(np.pad(curvature[3:-3, 3:-3] >= threshold, 3), connectivity=2)
    smooth, median, rows = blur(first, after), np.median(image), []
    darkest, padded, padded_smooth = (
        np.quantile(smooth, 0.01),
        np.pad(image, 10, "reflect"),
        np.pad(smooth, 20, "reflect"),
    )
    for region in regionprops(labels):
        y, x = region.coords.T
        xx, yy = (
            2 * smooth[y, x] - smooth[y, x - 1] - smooth[y, x + 1],
            2 * smooth[y, x] - smooth[y - 1, x] - smooth[y + 1, x],
        )
        xy = (smooth[y + 1, x + 1] + smooth[y - 1, x - 1] - smooth[y + 1, x - 1] - smooth[y - 1, x + 1]) / 4
        dome = np.linalg.eigvalsh(np.array([[xx, xy], [xy, yy]]).T)[:, 0].max(initial=0)
        top, left = np.round(region.centroid).astype(int)
        noise = np.abs(np.diff(np.diff(padded[top : top + 21, left : left + 21], 2, axis=0), 2)).mean() / 4.79
        around = max(0, np.median(padded_smooth[top : top + 41 : 2, left : left + 41 : 2]) - darkest) + noise + 1e-4
        strengths = (image[y, x] - median).sum(), curvature[y, x].sum(), curvature[y, x].max(), dome
        rows.append((*region.centroid[::-1], region.area, *strengths, around))
    table = pd.DataFrame(rows, columns=["x", "y", "area", "intensity", "curvature", "peak", "dome", "around"])
    table[["intensity", "curvature", "peak", "dome"]] /= table.pop("around").median()
    return table
