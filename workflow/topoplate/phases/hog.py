"""Histograms of oriented gradients (Dalal and Triggs, 2005), with the values of OpenCV 4's `HOGDescriptor`.

OpenCV 5's main package has no HOG. scikit-image's does not interpolate between bins or cells, so a saved model that
uses this descriptor would predict differently with it.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

BIN_COUNT = 9  # over 180 degrees
CELL_SIZE = 16  # pixels; also the stride between blocks
BLOCK_SIZE = 2 * CELL_SIZE
CLIP_LEVEL = 0.2  # of a normalised block's values


def _compute_orientation_votes(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Divide each pixel's gradient magnitude between its two nearest orientation bins: (height, width, bins)."""
    gradient_x = cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1)
    gradient_y = cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)
    magnitude, angle = cv2.cartToPolar(gradient_x, gradient_y)
    bin_position = angle * (BIN_COUNT / np.pi) - 0.5
    lower_bin = np.floor(bin_position).astype(int)
    upper_weight = bin_position - lower_bin
    votes = np.zeros((*image.shape, BIN_COUNT), np.float32)
    rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
    votes[rows, columns, lower_bin % BIN_COUNT] = magnitude * (1 - upper_weight)
    votes[rows, columns, (lower_bin + 1) % BIN_COUNT] = magnitude * upper_weight
    return votes


def _compute_cell_weights() -> NDArray[np.float32]:
    """Along one axis of a block, each pixel's weight in each of the two cells: (2, BLOCK_SIZE)."""
    pixel_index = np.arange(BLOCK_SIZE)
    cell_position = (pixel_index + 0.5) / CELL_SIZE - 0.5
    linear_weights = (1 - np.abs(cell_position - np.arange(2)[:, None])).clip(0)
    gaussian_window = np.exp(-0.5 * ((pixel_index - BLOCK_SIZE / 2) / (BLOCK_SIZE / 4)) ** 2)
    return (linear_weights * gaussian_window).astype(np.float32)


def _normalise_blocks(histograms: NDArray[np.float32]) -> NDArray[np.float32]:
    """L2-Hys: normalise each row, clip it, and normalise it again."""
    norms = np.linalg.norm(histograms, axis=1, keepdims=True)
    clipped = np.minimum(histograms / (norms + 0.1 * histograms.shape[1]), CLIP_LEVEL)
    return clipped / (np.linalg.norm(clipped, axis=1, keepdims=True) + 1e-3)


def compute_hog(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return one vector, ordered by block column, block row, cell column, cell row and orientation bin."""
    votes = _compute_orientation_votes(image)
    blocks = sliding_window_view(votes, (BLOCK_SIZE, BLOCK_SIZE), axis=(0, 1))[::CELL_SIZE, ::CELL_SIZE]
    cell_weights = _compute_cell_weights()
    histograms = cell_weights @ blocks @ cell_weights.T  # block row, block column, bin, cell row, cell column
    ordered = histograms.transpose(1, 0, 4, 3, 2).reshape(-1, 4 * BIN_COUNT)
    return _normalise_blocks(ordered).ravel()
