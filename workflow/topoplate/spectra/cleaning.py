"""From a measured spectrum to one on the study's axis, without spikes or baseline."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pybaselines import Baseline
from scipy.ndimage import binary_dilation, binary_opening, gaussian_filter1d
from scipy.signal import find_peaks

from topoplate.spectra.listing import FEWEST_POINTS
from topoplate.spectra.text_exports import BadSpectrumError, Spectrum

SPIKE_HEIGHT = 8  # in standard deviations of the noise
NARROWEST_BAND = 6  # /cm, at a fifth of its height
SLACK = 0.02  # of the axis, which a spectrum may lack at either end or in a gap
LEAST_STRUCTURE = 1.2  # variance about a smooth curve, over that of the noise


@dataclass(frozen=True)
class Cleaning:
    despike: bool = True
    baseline: str = "polynomial"
    polynomial_order: int = 5


def in_order(spectrum: Spectrum) -> Spectrum:
    """Rising, with blanks dropped and one value at each wavenumber."""
    axis, counts = spectrum
    known = np.isfinite(axis) & np.isfinite(counts)
    axis, place, repeats = np.unique(axis[known], return_inverse=True, return_counts=True)
    return axis, np.bincount(place, counts[known], len(axis)) / repeats


def without_spikes(axis: NDArray, counts: NDArray) -> NDArray:
    """A cosmic ray is far above the noise, and one pixel wide, or up to three if that is too narrow for a band."""
    noise = 1.4826 * np.median(np.abs(np.diff(counts, 2))) / np.sqrt(6)
    widest = np.clip(NARROWEST_BAND / np.median(np.diff(axis)), 2, 3.8)
    padded = np.pad(counts, 1, "reflect")  # so that the first and last pixel can be peaks
    found = find_peaks(padded, prominence=SPIKE_HEIGHT * noise, wlen=11, width=(0, widest), rel_height=0.8)[1]
    sound = np.ones(len(padded), bool)
    for left, right in zip(found["left_ips"], found["right_ips"], strict=True):
        sound[int(np.ceil(left)) : int(right) + 1] = False
    return np.interp(axis, axis[sound[1:-1]], counts[sound[1:-1]])


def is_saturated(counts: NDArray) -> bool:
    """A full detector gives a flat top. Renishaw's software writes zeros there instead."""
    run, top = np.ones(3, bool), counts == counts.max()
    beside_zeros = counts[binary_dilation(binary_opening(counts == 0, run))]
    return bool((top.sum() > 3 and binary_opening(top, run).any()) or (beside_zeros > 0.8 * abs(counts.max())).any())


def is_flat(axis: NDArray, counts: NDArray) -> bool:
    rest = counts - np.polynomial.Polynomial.fit(axis, counts, 5)(axis)
    return bool(rest.var() <= max(LEAST_STRUCTURE * np.diff(rest).var() / 2, 1e-14 * np.mean(counts**2)))


def on_axis(axis: NDArray, counts: NDArray, wanted: NDArray) -> NDArray:
    """Finer points are averaged, and not skipped."""
    ratio = (wanted[1] - wanted[0]) / np.median(np.diff(axis))
    smooth = gaussian_filter1d(counts, np.sqrt((ratio**2 - 1) / 12), mode="nearest") if ratio > 1.01 else counts
    return np.interp(wanted, axis, smooth)


def cleaned(spectrum: Spectrum, wanted: NDArray, cleaning: Cleaning) -> NDArray:
    """`spectrum` is in order."""
    axis, counts = spectrum
    slack = SLACK * np.ptp(wanted)
    inside = (axis >= wanted[0] - slack) & (axis <= wanted[-1] + slack)
    if inside.sum() < FEWEST_POINTS or axis[0] > wanted[0] + slack or axis[-1] < wanted[-1] - slack:
        own = f"{axis[0]:.0f} to {axis[-1]:.0f}" if len(axis) else "nothing"
        raise BadSpectrumError(f"too short: it covers {own}, and the study {wanted[0]:.0f} to {wanted[-1]:.0f} /cm")
    axis, counts = axis[inside], counts[inside]
    if (gap := np.diff([wanted[0], *axis, wanted[-1]]).max()) > max(slack, 2 * np.median(np.diff(axis))):
        raise BadSpectrumError(f"it has a gap of {gap:.0f} /cm")
    if np.ptp(counts) and is_saturated(counts):
        raise BadSpectrumError("saturated: its highest bands are cut off")
    counts = without_spikes(axis, counts) if cleaning.despike else counts
    if is_flat(axis, counts):
        raise BadSpectrumError("flat: no band rises above the noise")
    counts = on_axis(axis, counts, wanted)
    if cleaning.baseline == "polynomial":
        return counts - Baseline(wanted).imodpoly(counts, cleaning.polynomial_order)[0]
    if cleaning.baseline == "arpls":  # as stiff in /cm whatever the step
        return counts - Baseline(wanted).arpls(counts, lam=1.6e7 / (wanted[1] - wanted[0]) ** 4)[0]
    return counts
