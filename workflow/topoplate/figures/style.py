"""One look for every figure, and saving it as PNG and PDF with its numbers beside it."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from topoplate.files import replacing
from topoplate.results import write_result

# Okabe and Ito's palette, which stays distinct with any common colour blindness.
BLUE, ORANGE, GREEN, VERMILION, PINK, SKY, YELLOW, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#777777",
)  # fmt: skip
DIMENSION_COLOURS = (BLUE, ORANGE)  # of H0 and H1
WIDTH = 7.2  # inches: two columns of a journal

matplotlib.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": matplotlib.cycler(color=[BLUE, ORANGE, GREEN, VERMILION, PINK, SKY]),
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # users' labels may hold dollar signs
    }
)


def panels(rows: int, columns: int, height: float, width: float = WIDTH) -> tuple[Figure, NDArray]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def from_zero(axes: Axes) -> None:
    """With room above, which a flat curve would not get."""
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])


def short(text: str, width: int = 28) -> str:
    return text if len(text) <= width else f"{text[: width - 9]}…{text[-8:]}"


def show_image(axes: Axes, image: NDArray, shape: tuple[int, ...] | None = None, **limits: float) -> None:
    """`shape` is the field's full size, in whose pixels anything else is drawn."""
    height, width = shape or image.shape[:2]
    axes.imshow(image, cmap="gray", extent=(-0.5, width - 0.5, height - 0.5, -0.5), **limits)
    axes.set_axis_off()


def scale_bar(axes: Axes, width_px: int, pixel_size_um: float | None) -> None:
    across = width_px * (pixel_size_um or 1)
    magnitude = 10 ** np.floor(np.log10(across / 4))
    length = max(step * magnitude for step in (1, 2, 5) if step * magnitude <= across / 4)
    style = {"transform": axes.transAxes, "color": "white"}
    edge = [withStroke(linewidth=3.2, foreground="black")]  # so that it shows on white too
    axes.plot(
        [0.95 - length / across, 0.95], [0.04, 0.04], linewidth=2, solid_capstyle="butt", path_effects=edge, **style
    )
    backdrop = {"facecolor": "black", "alpha": 0.7, "linewidth": 0, "pad": 1}
    axes.text(0.95, 0.07, f"{length:g} {'µm' if pixel_size_um else 'px'}", ha="right", size=6, bbox=backdrop, **style)


def save_figure(figure: Figure, numbers: pd.DataFrame, paths: Sequence[str], simulated: bool) -> None:
    """`paths` end in .png, .pdf and .csv."""
    png, pdf, csv = paths
    if simulated:
        figure.suptitle("simulated data", x=0.995, ha="right", color=VERMILION, size=8)
    about = {"Title": "simulated" if simulated else ""}
    with replacing(png) as draft:
        figure.savefig(draft, dpi=300, metadata=about, pil_kwargs={"compress_level": 3})
    with replacing(pdf) as draft:
        figure.savefig(draft, dpi=300, metadata=about | {"CreationDate": None})
    write_result(numbers, csv, simulated)
