"""The paper's descriptors, each of a nucleus that has been turned to lie level."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.fft import fft2, fftfreq, ifft2

from topoplate.phases.crops import MIDDLE, UNIT, Nucleus
from topoplate.phases.hog import compute_hog
from topoplate.plates.pixels import blurred, resized

GIST_SIDE, GIST_SCALES, GIST_DIRECTIONS, GIST_CELLS = 32, 4, 8, 4


def pixels(nucleus: Nucleus, shape: tuple[int, int]) -> NDArray:
    return resized(nucleus.aligned, shape).ravel()


def as_bytes(nucleus: Nucleus) -> NDArray[np.uint8]:
    return cv2.convertScaleAbs(blurred(nucleus.aligned, 1).clip(0), alpha=1.5 * UNIT)


def hog(nucleus: Nucleus) -> NDArray:
    """9 directions in cells of 16 pixels, in blocks of 2 x 2."""
    return compute_hog(as_bytes(nucleus))


def sift(nucleus: Nucleus) -> NDArray:
    """At the centre, over the nucleus's middle and over all of it. Small nuclei have no key points of their own."""
    points = [cv2.KeyPoint(MIDDLE, MIDDLE, size, 0) for size in (5, 10)]
    return cv2.SIFT.create().compute(as_bytes(nucleus), points)[1].ravel()


@cache
def gabor_bank() -> NDArray:
    """In the Fourier domain."""
    waves = fftfreq(GIST_SIDE)[None] + 1j * fftfreq(GIST_SIDE)[:, None]
    centres = 0.3 / 1.85 ** np.arange(GIST_SCALES)[:, None, None, None]
    turns = np.exp(-1j * np.pi * np.arange(GIST_DIRECTIONS) / GIST_DIRECTIONS)[:, None, None]
    bank = np.exp(-3.5 * (np.abs(waves) / centres - 1) ** 2 - 2 * np.pi * np.angle(waves * turns) ** 2)
    return (bank * (waves != 0)).reshape(-1, GIST_SIDE, GIST_SIDE).astype(np.float32)


def gist(nucleus: Nucleus) -> NDArray:
    """Oliva and Torralba's: the energy of each Gabor filter, averaged on a 4 x 4 grid."""
    energy = np.abs(ifft2(gabor_bank() * fft2(resized(nucleus.aligned, (GIST_SIDE, GIST_SIDE)))))
    cell = GIST_SIDE // GIST_CELLS
    return energy.reshape(-1, GIST_CELLS, cell, GIST_CELLS, cell).mean(axis=(2, 4)).ravel()
