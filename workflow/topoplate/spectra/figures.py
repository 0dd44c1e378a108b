"""The spectra, and the bands that decide."""

import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.style import BLUE, GREY, panels, short
from topoplate.spectra.collection import Spectra

SHIFT = "Raman shift (/cm)"


def band_plot(spectra: Spectra, bands: pd.DataFrame, negative: str) -> tuple[Figure, pd.DataFrame]:
    figure, ((means,), (differences,), (scores,)) = panels(3, 1, 5)
    by_class = pd.DataFrame(spectra.intensities[0]).groupby(spectra.rows["label"]).mean()
    reference = negative or by_class.index[0]
    for name, mean in by_class.iterrows():
        means.plot(spectra.axis, mean, linewidth=0.8, label=f" {short(name)}")  # a leading _ would hide it
        differences.plot(spectra.axis, mean - by_class.loc[reference], linewidth=0.8)
    middles, widths = (bands["start"] + bands["end"]) / 2, 0.9 * (bands["end"] - bands["start"])
    colours = [BLUE if telling else "#cccccc" for telling in bands["low"] > bands["chance"]]
    scores.bar(middles, bands["balanced_accuracy"] - bands["chance"], widths, bands["chance"], color=colours)
    scores.vlines(middles, bands["low"], bands["high"], color="black", linewidth=0.6)
    scores.axhline(bands["chance"].iloc[0], color=GREY, linewidth=0.6)
    means.set(ylabel="Mean intensity", xlim=spectra.axis[[0, -1]])
    differences.set(ylabel=f"Difference from {short(reference, 12)}", xlim=spectra.axis[[0, -1]])
    scores.set(ylabel="Balanced accuracy, alone", xlabel=SHIFT, xlim=spectra.axis[[0, -1]])
    figure.legend(loc="outside lower center", ncols=min(5, len(by_class)))
    return figure, bands
