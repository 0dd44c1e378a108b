"""Saving one of a paper's tables or figures."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.latex import latex_table
from topoplate.figures.style import save_figure
from topoplate.files import write_text
from topoplate.results import write_result


@dataclass(frozen=True)
class Shown:
    numbers: pd.DataFrame
    caption: str  # how to read it, n, and the unit of the split
    figure: Figure | None = None


def save_exhibit(shown: Shown, stem: Path, title: str | None, simulated: bool) -> None:
    """Its numbers as .csv and its caption as .txt; a table also as .tex, and a figure as .png and .pdf."""
    caption = shown.caption + (" The data are simulated." if simulated else "")
    if shown.figure:
        paths = [str(stem.with_suffix(suffix)) for suffix in (".png", ".pdf", ".csv")]
        save_figure(shown.figure, shown.numbers, paths, simulated)
    else:
        write_result(shown.numbers, stem.with_suffix(".csv"), simulated)
        titled = f"{title}. {caption}" if title else caption
        write_text(latex_table(shown.numbers, titled, stem.name), stem.with_suffix(".tex"))
    write_text(caption + "\n", stem.with_suffix(".txt"))
