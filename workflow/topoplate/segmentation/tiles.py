"""Cutting images into tiles and putting them back. Arrays are (channels, height, width)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

ALIGNMENT = 32  # tiles that start on the networks' pooling grid agree with one another


def fold(image: NDArray, size: int) -> NDArray:
    """Tiles side by side, row by row: 2048 x 2048 becomes 16 of 512 x 512. Other sizes are mirrored to fit."""
    channels, height, width = image.shape
    padded = np.pad(image, ((0, 0), (0, -height % size), (0, -width % size)), mode="symmetric")
    grid = padded.reshape(channels, -1, size, padded.shape[2] // size, size)
    return grid.transpose(1, 3, 0, 2, 4).reshape(-1, channels, size, size)


def unfold(tiles: NDArray, shape: tuple[int, ...]) -> NDArray:
    _, channels, size, _ = tiles.shape
    rows, columns = (-(-side // size) for side in shape)
    grid = tiles.reshape(rows, columns, channels, size, size).transpose(2, 0, 3, 1, 4)
    return grid.reshape(channels, rows * size, columns * size)[:, : shape[0], : shape[1]]


def spans(length: int, size: int, overlap: int) -> list[slice]:
    """The fewest overlapping spans of at most `size` that cover a length, all about as long."""
    if length <= size:
        return [slice(0, length)]
    count = -(-(length - overlap) // (size - overlap))
    step = min(size - overlap, -(-(length - overlap) // (count * ALIGNMENT)) * ALIGNMENT)
    return [slice(start, min(start + step + overlap, length)) for start in range(0, length - overlap, step)]


def fade(length: int, overlap: int) -> NDArray[np.float32]:
    """Weights that fall towards the ends, where a network sees least."""
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) + 1
    return (np.minimum(from_end / overlap, 1) ** 3).astype(np.float32)


def blend(image: NDArray, apply: Callable[[NDArray], NDArray], size: int, overlap: int) -> NDArray:
    """Apply a function to overlapping tiles, and fade each result into its neighbours."""
    total = np.zeros(0, np.float32)
    weights = np.zeros(image.shape[1:], np.float32)
    for rows in spans(image.shape[1], size, overlap):
        for columns in spans(image.shape[2], size, overlap):
            result = apply(image[:, rows, columns])
            weight = np.outer(fade(result.shape[1], overlap), fade(result.shape[2], overlap))
            if not total.size:
                total = np.zeros((len(result), *weights.shape), np.float32)
            total[:, rows, columns] += result * weight
            weights[rows, columns] += weight
    return total / weights
