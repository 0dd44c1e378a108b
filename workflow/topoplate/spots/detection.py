"""Bright objects, by a threshold on the rectified Laplacian that each image sets for itself."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Labels, Mask, blurred, square, thinned

FRAME = 3  # pixels at the image's edge, where nothing is detected
ROUNDING = 3e-7  # of the image's range; any smaller curvature is rounding error, and counts as none
MOST_SATURATED = 0.2  # of the pixels
ABOVE_NOISE = 1.5  # standard deviations, beyond the highest that noise alone is expected to reach


@dataclass(frozen=True)
class Detector:
    blur_before: float = 3
    blur_after: float = 3
    recall: float = 2
    peak_fence: bool = False
    min_side: int = 0
    above_mean: bool = False


@dataclass(frozen=True)
class Response:
    image: Image  # from 0 to 1
    curvature: Image  # positive on bright blobs, and 0 elsewhere
    smooth: Image  # the image after both blurs
    kurtosis: float = np.nan
    log_mean: float = np.nan  # of the positive curvatures, as is the next
    log_sd: float = np.nan
    flag: str = ""  # why it has no objects

    def z(self, recall: float) -> float:
        return np.nan if self.flag else self.kurtosis**0.25 / recall

    def threshold(self, recall: float) -> float:
        return np.inf if self.flag else math.exp(min(self.log_mean + self.z(recall) * self.log_sd, 50))


def gaussian(image: NDArray, sigma: float) -> NDArray:
    taps = 4 * math.ceil(sigma) + 1
    return cv2.GaussianBlur(image, (taps, taps), sigma, borderType=cv2.BORDER_REPLICATE) if sigma else image


def negative_laplacian(smooth: Image, after: float) -> Image:
    return gaussian(cv2.Laplacian(smooth, -1, scale=-1, borderType=cv2.BORDER_REPLICATE), after)


def is_only_noise(image: Image, signed: Image, detector: Detector) -> bool:
    """The threshold adapts to any image, and so would find the peaks of pure noise."""
    reach = 2 * math.ceil(detector.blur_before) + 2 * math.ceil(detector.blur_after) + 2
    impulse = np.pad(np.ones((1, 1), np.float32), reach)
    gain = np.linalg.norm(negative_laplacian(gaussian(impulse, detector.blur_before), detector.blur_after))
    # Crowded objects inflate the first estimate, and fine texture the second.
    spread = thinned(signed, 2**14)
    grain = np.diff(image[:: 1 + image.size // 2**15], 2)
    noise = min(
        1.4826 * np.median(np.abs(spread - np.median(spread))), gain * 1.2533 * np.abs(grain).mean() / np.sqrt(6)
    )
    top, left = (min(reach // 2, (side - 1) // 2) for side in signed.shape)  # at the edge, fewer pixels are averaged
    highest = cv2.minMaxLoc(signed[top : len(signed) - top, left : signed.shape[1] - left])[1]
    return bool(highest <= noise * (np.sqrt(2 * np.log(signed.size)) + ABOVE_NOISE))


def excess_kurtosis(values: Image) -> float:
    centred = cv2.subtract(values, cv2.mean(values)[0])
    squared = cv2.multiply(centred, centred, centred)
    return cv2.norm(squared, cv2.NORM_L2SQR) * values.size / cv2.sumElems(squared)[0] ** 2 - 3


def filled_in(pixels: NDArray, excluded: Mask) -> NDArray:
    """Excluded pixels take the level of the kept ones around them, so that they leave no edge."""
    kept, usual = (~excluded).astype(np.float32), np.median(pixels[~excluded])
    around = blurred(np.where(excluded, 0, pixels - usual).astype(np.float32), 8) / (blurred(kept, 8) + 1e-3)
    return np.where(excluded, usual + around, pixels)


def respond(pixels: NDArray, detector: Detector, excluded: Mask | None = None, in_noise: bool = False) -> Response:
    """With `in_noise`, an image of pure noise has objects too, which is how noise becomes a label."""
    if excluded is not None:
        pixels = np.zeros_like(pixels) if excluded.all() else filled_in(pixels, excluded)
    low, high = pixels.min(), pixels.max()
    if low == high or min(pixels.shape) <= 2 * FRAME:
        return Response(nothing := np.zeros(pixels.shape, np.float32), nothing, nothing, flag="blank")
    image = np.subtract(pixels, low, dtype=np.result_type(pixels, np.float32)).astype(np.float32, copy=False)
    image /= float(high) - float(low)
    if (thinned(pixels) == high).mean() > MOST_SATURATED:
        return Response(image, np.zeros_like(image), image, flag="saturated")
    signed = negative_laplacian(smooth := gaussian(image, detector.blur_before), detector.blur_after)
    is_blank = not in_noise and is_only_noise(image, signed, detector)
    curvature = cv2.threshold(signed, ROUNDING, 0, cv2.THRESH_TOZERO, signed)[1]
    if excluded is not None:
        curvature[excluded] = 0
    positive = (curvature > 0).view(np.uint8)
    if is_blank or not positive.any():
        return Response(image, curvature, smooth, flag="blank")
    logs = cv2.max(curvature, ROUNDING)
    mean, sd = (float(own.item()) for own in cv2.meanStdDev(np.log(logs, out=logs), mask=positive))
    kurtosis = excess_kurtosis(curvature if excluded is None else curvature[None, ~excluded])
    smooth = gaussian(smooth, detector.blur_after)
    return Response(image, curvature, smooth, kurtosis, mean, sd, "" if kurtosis > 0 else "nothing stands out")


def fenced_peaks(image: Image) -> Mask:
    """Local maxima above Tukey's upper fence."""
    smooth = gaussian(image, 0.25)
    lower, upper = np.quantile(smooth[smooth > 0], [0.25, 0.75])
    return (smooth == cv2.dilate(smooth, square(3))) & (smooth > upper + 1.5 * (upper - lower))


def label_objects(response: Response, detector: Detector) -> Labels:
    mask = np.zeros(response.image.shape, np.uint8)
    inner = (slice(FRAME, -FRAME),) * 2
    mask[inner] = response.curvature[inner] >= response.threshold(detector.recall)
    if not (detector.peak_fence or detector.min_side or detector.above_mean) or response.flag:
        return cv2.connectedComponents(mask)[1]
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    kept = (boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].min(axis=1) > detector.min_side) & (np.arange(count) > 0)
    if detector.peak_fence:
        kept &= np.bincount(labels[fenced_peaks(response.image)], minlength=count) > 0
    if detector.above_mean:
        sums = np.bincount(labels[mask > 0], response.image[mask > 0], count)
        kept &= sums > boxes[:, cv2.CC_STAT_AREA] * response.image[response.image > 0].mean()
    return (np.cumsum(kept, dtype=np.int32) * kept)[labels]
