"""Brightfield against the stain: counts, areas, and every feature."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from topoplate.figures.style import BLUE, GREY, VERMILION, panels

FAMILY = r"^([a-z]+_h\d)"


def trust_figure(paired: pd.DataFrame, agreement: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    fields = paired[["plate", "well", "field", "nuclei", "predicted_nuclei"]].assign(
        mean_area_px=paired["area_px"] / paired["nuclei"],
        predicted_mean_area_px=paired["predicted_area_px"] / paired["predicted_nuclei"],
    )
    figure, ((counts, areas, features),) = panels(1, 3, 2.6)
    for axes, name, title in ((counts, "nuclei", "Nuclei in a field"), (areas, "mean_area_px", "Their mean area (px)")):
        size = np.clip(1000 / len(fields), 2, 14)
        axes.scatter(fields[name], fields[f"predicted_{name}"], s=size, alpha=0.7, linewidths=0, rasterized=True)
        span = 0, 1.05 * max(axes.get_xlim()[1], axes.get_ylim()[1])
        axes.plot(span, span, color=GREY, linewidth=0.5)
        axes.set(title=title, xlabel="From the stain", ylabel="From brightfield", xlim=span, ylim=span, aspect="equal")
    shown = agreement[agreement["features"].isin(["count_area", "topology"])]
    families = shown["correlation"].groupby(shown["feature"].str.extract(FAMILY)[0].fillna("count, area"), sort=False)
    for place, (_, values) in enumerate(families):
        spread = np.linspace(-0.3, 0.3, len(values))
        features.scatter(values, place + spread, s=3, color=BLUE, alpha=0.6, linewidths=0, clip_on=False)
        features.vlines(values.median(), place - 0.4, place + 0.4, color=VERMILION)
    features.set_yticks(range(len(families)), [name.replace("_h", " H") for name, _ in families])
    features.set(title="Each feature", xlabel="Correlation with the stain", xlim=(-1, 1))
    features.invert_yaxis()
    return figure, fields
