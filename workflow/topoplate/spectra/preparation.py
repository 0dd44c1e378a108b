"""From the user's files to spectra on one axis, and the reasons for those that are left out."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.errors import UserError, nothing_left
from topoplate.results import Exclusions
from topoplate.settings import Config
from topoplate.spectra.cleaning import Cleaning, cleaned, in_order
from topoplate.spectra.collection import Spectra
from topoplate.spectra.instrument_files import read_instrument_file
from topoplate.spectra.listing import FEWEST_POINTS, TRAINING, is_wide, list_spectra, wavenumbers
from topoplate.spectra.text_exports import BadSpectrumError, Spectrum
from topoplate.spectra.versions import augmented, normalised

MOST_SPECTRA = 100_000
BLANKS = ("", "na", "n/a", "nan", "#n/a", "null", "-")
MOST_SHORT = 0.2  # of the spectra. If no more stop short of an end, they are left out, and the axis is not cut.
LEAST_COVER = 0.3  # of the wanted range; less is probably an axis in nm or pixels
Found = tuple[dict[str, str], Spectrum | str]  # a row, with its spectrum or why it has none


def intensities_in(cells: pd.DataFrame) -> NDArray:
    texts = pd.Series(cells.to_numpy().ravel(), dtype="str")
    if texts.str.contains("[.,]").mean() > 0.9 * (texts != "").mean():  # then 1,000 is no thousand
        texts = texts.str.replace(",", ".")
    marked = texts.str.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+")
    if marked.any() and (whole := texts.str.fullmatch(r"-?\d{0,3}")).mean() > 0.1 and (marked | whole).all():
        raise UserError(
            f'{cells.index[0]}: the point in "{texts[marked].iloc[0]}" may mark thousands. Remove such marks.'
        )
    values = pd.to_numeric(texts, errors="coerce")
    if len(odd := texts[values.isna() & ~texts.str.lower().isin(BLANKS)]):
        row, column = divmod(odd.index[0], cells.shape[1])
        raise UserError(
            f'{cells.index[row]}: "{odd.iloc[0]}" under {cells.columns[column]} is not a number. '
            "Write intensities with no units and no marks between thousands."
        )
    return values.to_numpy(float).reshape(cells.shape)


def in_table(table: pd.DataFrame, rows: pd.DataFrame, file: str) -> Iterator[Found]:
    headings, folder = wavenumbers(list(table)), Path(file).absolute().parent
    axis = np.array(list(headings.values()))
    for place, row, counts in zip(
        rows.index, rows.to_dict("records"), intensities_in(table[list(headings)]), strict=True
    ):
        yield row | {"path": f"{folder}/{place}"}, in_order((axis, counts))


def in_files(table: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Found]:
    read = lru_cache(1)(read_instrument_file)
    for path, index, row in zip(table["path"], table["index"], rows.to_dict("records"), strict=True):
        try:
            if index >= len(spectra := read(Path(path))):
                raise BadSpectrumError(f"has no spectrum at index {index}: it holds {len(spectra)}, counted from 0")
        except BadSpectrumError as error:
            yield row | {"path": path}, str(error)
            continue
        for number in range(len(spectra)) if index < 0 else [index]:
            yield row | {"path": f"{path}, spectrum {number}" if len(spectra) > 1 else path}, in_order(spectra[number])


def found_spectra(settings: Config) -> list[Found]:
    found: list[Found] = []
    for (table, rows), key in zip(list_spectra(settings), ("table", "test_table"), strict=False):
        for one in in_table(table, rows, settings[key]) if is_wide(list(table)) else in_files(table, rows):
            found.append(one)
            if len(found) > MOST_SPECTRA:
                raise UserError(f"There are over {MOST_SPECTRA:,} spectra, which is the limit. Use spectra.include.")
    return found


def common_axis(axes: list[NDArray], limits: list[float], step: float) -> NDArray:
    """What the spectra share of the wanted range."""
    ends = np.reshape([axis[[0, -1]] for axis in axes], (-1, 2)).clip(min(limits), max(limits))
    low, high = (
        np.quantile(ends[:, 0], 1 - MOST_SHORT, method="higher"),
        np.quantile(ends[:, 1], MOST_SHORT, method="lower"),
    )
    axis = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    if len(axis) < FEWEST_POINTS or high - low < LEAST_COVER * np.ptp(limits):
        raise UserError(
            f"The spectra share too little of {min(limits):g} to {max(limits):g} /cm: the first runs from "
            f"{axes[0][0]:g} to {axes[0][-1]:g}. If that is Raman shift, and not nm or pixels, set spectra.range."
        )
    return axis


def prepare(settings: Config, seed: int, axis: NDArray | None = None) -> tuple[Spectra, Exclusions]:
    """The spectra, and the exclusions. Without a model's `axis`, the training spectra set one."""
    found = found_spectra(settings)
    if axis is None:
        sound = [own[0] for row, own in found if row["side"] == TRAINING and not isinstance(own, str)]
        if not (axes := list(filter(len, sound))):
            raise nothing_left("training spectrum", [(row["path"], own) for row, own in found if isinstance(own, str)])
        axis = common_axis(axes, settings["range"], settings["step"])
    cleaning = Cleaning(settings["despike"], settings["baseline"], settings["polynomial_order"])
    rows, kept, reasons = [], [], []
    first_seen: dict[bytes, dict[str, str]] = {}
    for row, spectrum in sorted(found, key=lambda own: own[0]["side"] != TRAINING):
        try:
            if isinstance(spectrum, str):
                raise BadSpectrumError(spectrum)
            if row["label"] and not row["subject"] and "model" not in settings:
                raise BadSpectrumError("it has no subject, so it cannot be kept apart from that subject's others")
            counts = cleaned(spectrum, axis, cleaning)
            if (first := first_seen.setdefault(counts.tobytes(), row)) is not row and "model" not in settings:
                raise BadSpectrumError(f"a copy of {first['path']}")
        except BadSpectrumError as error:
            reasons.append((row["path"], str(error)))
            continue
        rows.append(row)
        kept.append(augmented(axis, counts, seed) if settings["augment"] else counts[None])
    if not kept:
        raise nothing_left("spectrum", reasons)
    intensities = normalised(np.stack(kept, axis=1), settings["normalise"]).astype(np.float32)
    return Spectra(axis, intensities, pd.DataFrame(rows)), reasons
