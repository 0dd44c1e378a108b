"""How well networks predict."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from topoplate.exhibits import Shown
from topoplate.figures.predictions import AGREEMENT, Tested, draw_overlays, field_ious, overlays, ranked, tinted
from topoplate.figures.style import BLUE, GREEN, GREY, ORANGE, WIDTH, panels
from topoplate.figures.training import draw_losses, draw_rate
from topoplate.paper.material import Material
from topoplate.paper.tested import counted, learnt_from, scores_by_type
from topoplate.plates.places import FIELD
from topoplate.results import read_result
from topoplate.segmentation.evaluation import summarise
from topoplate.segmentation.scores import pixel_counts, ratio
from topoplate.stores import by_plate

MEASURES = {
    "mean_object_iou": "Average object IoU",
    "mean_background_iou": "Average background IoU",
    "mean_total_iou": "Average total IoU",
    "max_object_iou": "Maximum object IoU",
}
MOST_ROWS = 6


def tested(material: Material) -> Tested:
    (model,) = material.models().values()
    return Tested(model, material.listings, by_plate(material.files["truths"]), by_plate(material.files["held_out"]))


def ious_by_type(material: Material) -> Shown:
    scores = scores_by_type(material)
    summary = pd.DataFrame({label: summarise(own, material.seed) for label, own in scores.groupby("label")})
    table = summary.loc[list(MEASURES)].rename(index=MEASURES).reset_index(names="IoU", allow_duplicates=True)
    nothing = ", ".join(f"{value:.3f}" for value in summary.loc["nothing_total_iou"])
    caption = (
        "Each test field is scored whole; total IoU is the mean of its object and background IoU. Read the first row: "
        f"predicting nothing would score a total of {nothing}. {counted(scores)}. {learnt_from(material)}"
    )
    return Shown(table, caption)


def predictions_by_type(material: Material) -> Shown:
    scores = scores_by_type(material)
    typical = [ranked(own, ["median"]).assign(rank=label) for label, own in scores.groupby("label")]
    chosen = pd.concat(typical[:MOST_ROWS])
    figure = overlays(chosen, tested(material))
    caption = (
        "For each type, the test field of median IoU (averaged over the classes): what the network sees, the truth, "
        f"and its prediction. {counted(scores)}. {learnt_from(material)}"
    )
    return Shown(chosen.rename(columns={"rank": "label"}), caption, figure)


def ious(material: Material) -> Shown:
    (history,), (model,) = material.histories().values(), material.models().values()
    scores = read_result(material.files["scores"])
    if material.only:
        scores = scores.merge(pd.DataFrame(material.only, columns=FIELD))
    fields = field_ious(scores).dropna(subset="iou").sort_values("iou", ignore_index=True)
    fields["total_iou"] = (fields["iou"] + fields["background_iou"]) / 2
    chosen = ranked(scores, ["best", "worst"])
    heights = [2.1, len(chosen) * (WIDTH / 3 + 0.15) + 0.3]
    figure = Figure((WIDTH, sum(heights) + 0.15), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=heights)
    curves, rate, spread = top.subplots(1, 3)
    draw_losses(curves, history, model["training"]["loss"])
    draw_rate(rate, history)
    for column, name, colour in (
        ("background_iou", "background", GREY),
        ("total_iou", "total", GREEN),
        ("iou", "object", BLUE),
    ):
        spread.plot(fields.index + 1, fields[column], ".", color=colour, markersize=4, label=name, clip_on=False)
    spread.set(xlabel="Test field, by object IoU", ylabel="IoU", ylim=(0, 1))
    spread.xaxis.get_major_locator().set_params(integer=True)
    spread.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, borderaxespad=0, markerscale=2)
    draw_overlays(bottom, chosen, tested(material))
    for axes, letter in ((curves, "A"), (spread, "B"), (bottom.axes[0], "C")):
        axes.annotate(letter, (0, 1), (-14, 6), "axes fraction", "offset points", weight="bold", size=10)
    task = material.tasks[material.entry["experiment"]]
    caption = (
        f"Tiling: {task['tiling']}, at {task['size']} pixels; truth by the {task['truth']} rule. A: training. "
        f"B: each test field's IoU; the object IoU averages {fields['iou'].mean():.3f} and reaches "
        f"{fields['iou'].max():.3f}. C: the best and the worst field. {counted(scores)}. {learnt_from(material)}"
    )
    return Shown(pd.concat([history, fields[[*FIELD, "iou", "background_iou", "total_iou"]]]), caption, figure)


def iou_example(material: Material) -> Shown:
    truth, predicted = (np.array([list(row) for row in material.entry[key]]) == "1" for key in ("truth", "prediction"))
    classes = {"object": pixel_counts(truth, predicted), "background": pixel_counts(~truth, ~predicted)}
    table = pd.DataFrame(classes).T.reset_index(names="class")
    table["union_pixels"] = table["true_pixels"] + table["predicted_pixels"] - table["shared_pixels"]
    table["iou"] = ratio(table["shared_pixels"], table["union_pixels"])
    figure, (row,) = panels(1, 3, 2.4, 5.4)
    pictures = {
        "Truth": (truth, [BLUE]),
        "Prediction": (predicted, [ORANGE]),
        "Both": (truth + 2 * predicted, list(AGREEMENT.values())),
    }
    for axes, (title, (values, colours)) in zip(row, pictures.items(), strict=True):
        axes.pcolormesh(tinted(np.ones(truth.shape), values, colours, 1)[::-1], edgecolors=GREY, linewidth=0.5)
        axes.set(title=title, aspect="equal")
        axes.set_axis_off()
    figure.legend(
        handles=[Patch(color=c, label=name) for name, c in AGREEMENT.items()], loc="outside lower right", ncols=3
    )
    shares = [
        f"{row['class']} {row['shared_pixels']}/{row['union_pixels']} = {row['iou']:.3f}" for _, row in table.iterrows()
    ]
    caption = (
        "Each square is a pixel. A class's IoU is the pixels that both give it, over those that either does: "
        f"{' and '.join(shares)}. Their mean, the total IoU, is {table['iou'].mean():.3f}."
    )
    return Shown(table.assign(total_iou=table["iou"].mean()), caption, figure)
