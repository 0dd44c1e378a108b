"""What a network predicts, beside the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch
from numpy.typing import NDArray

from topoplate.figures.style import (
    BLUE,
    GREEN,
    ORANGE,
    PINK,
    SKY,
    VERMILION,
    WIDTH,
    YELLOW,
    scale_bar,
    short,
    show_image,
)
from topoplate.plates.channels import NUCLEI
from topoplate.plates.fields import read_fields
from topoplate.plates.pixels import resized_labels, stretched
from topoplate.segmentation.classes import scored_labels
from topoplate.segmentation.inputs import Intake
from topoplate.stores import Stores, fetch_records

AGREEMENT = {"missed": VERMILION, "false": YELLOW, "found": SKY}
CLASS_COLOURS = (PINK, GREEN, ORANGE, BLUE)


@dataclass(frozen=True)
class Tested:
    """Where an experiment's test fields, their truths and its predictions lie."""

    model: Mapping[str, Any]  # its model.json
    listings: Mapping[str, str]  # by plate id
    truths: Stores
    predictions: Stores


def field_ious(scores: pd.DataFrame) -> pd.DataFrame:
    """Averaged over the classes."""
    return scores.groupby(["plate_id", "key", "plate"])[["iou", "background_iou", "true_pixels"]].mean().reset_index()


def ranked(scores: pd.DataFrame, ranks: Sequence[str] = ("best", "median", "worst")) -> pd.DataFrame:
    """The fields of those ranks by IoU. Fields that hold nuclei show more than empty ones."""
    fields = field_ious(scores)
    fields = fields[fields["true_pixels"] > 0] if fields["true_pixels"].any() else fields
    ordered = fields.sort_values("iou", ascending=False, kind="stable")[["plate_id", "key", "plate", "iou"]]
    places = {"best": 0, "median": len(ordered) // 2, "worst": -1}
    chosen = ordered.iloc[[places[rank] for rank in ranks]].assign(rank=list(ranks))
    return chosen.drop_duplicates(["plate_id", "key"], keep="last")


def tinted(grey: NDArray, values: NDArray, colours: Sequence[str], strength: float = 0.7) -> NDArray:
    """Colour the pixels whose value is above 0."""
    palette = np.array([(0, 0, 0), *map(to_rgb, colours)], np.float32)
    values, grey = resized_labels(values.astype(np.uint8), grey.shape), grey[..., None]
    return np.where(values[..., None] > 0, (1 - strength) * grey + strength * palette[values], grey)


def draw_overlays(figure: FigureBase, chosen: pd.DataFrame, tested: Tested) -> None:
    """A row for each chosen field: the network's input, the truth, and the prediction."""
    keys = list(zip(chosen["plate_id"], chosen["key"], strict=True))
    truth, predicted = fetch_records(tested.truths, keys), fetch_records(tested.predictions, keys)
    intake, classes = Intake(**tested.model["intake"]), tuple(tested.model["design"]["classes"])
    for row, key, place in zip(figure.subplots(len(keys), 3, squeeze=False), keys, chosen.itertuples(), strict=True):
        (field,) = read_fields({"listing": tested.listings[key[0]], "keys": [key[1]], "digest": ""})
        image, shape = intake.prepare(field)
        grey = np.interp(image[0] if classes == (NUCLEI,) else image.mean(axis=0), (-2.5, 2.5), (0, 1))
        seen = np.dstack([stretched(plane).clip(0, 1) for plane in image]) if intake.input == "rgb" else grey
        true, guess = truth[key].arrays["labels"], scored_labels(predicted[key].arrays)
        if classes == (NUCLEI,):
            legend, last_title = AGREEMENT, "prediction against truth"
            pictures = [
                tinted(grey, true > 0, [BLUE]),
                tinted(grey, (true > 0) + 2 * (guess > 0), list(legend.values())),
            ]
        else:
            legend, last_title = dict(zip(classes, CLASS_COLOURS, strict=True)), "prediction"
            pictures = [tinted(np.zeros_like(grey), labels, CLASS_COLOURS, 1) for labels in (true, guess)]
        titles = [
            f"{short(place.rank, 16)}: {short(place.plate, 18)} {place.key}",
            "truth",
            f"{last_title}, IoU {place.iou:.2f}",
        ]
        for axes, picture, title in zip(row, [seen, *pictures], titles, strict=True):
            show_image(axes, picture, shape, vmin=0, vmax=1)
            axes.set_title(title)
        scale_bar(row[0], shape[1], field.pixel_size_um(intake.role))
    patches = [Patch(color=colour, label=name) for name, colour in legend.items()]
    figure.legend(handles=patches, loc="outside lower right", ncols=len(patches))


def overlays(chosen: pd.DataFrame, tested: Tested) -> Figure:
    figure = Figure((WIDTH, len(chosen) * (WIDTH / 3 + 0.15) + 0.45), layout="constrained")
    draw_overlays(figure, chosen, tested)
    return figure
