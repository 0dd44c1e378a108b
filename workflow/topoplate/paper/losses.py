"""How networks learnt."""

import numpy as np
import pandas as pd

from topoplate.exhibits import Shown
from topoplate.figures.style import BLUE, ORANGE, from_zero, panels, short
from topoplate.figures.training import draw_losses, draw_rate, loss_name
from topoplate.paper.material import Material
from topoplate.paper.tested import counted, learnt_from, scores_by_type
from topoplate.plates.places import FIELD
from topoplate.segmentation.encoders import WITHOUT_ENCODER

TEST_BATCHES = 10


def last_losses(material: Material) -> Shown:
    rows = []
    for (name, model), history in zip(material.models().items(), material.histories().values(), strict=True):
        network, last = model["design"]["network"], history.iloc[-1]
        encoder = None if network in WITHOUT_ENCODER else model["design"]["encoder"]
        losses = {column: last[column] for column in ("training_loss", "validation_loss")}
        cost = {"steps": last["step"], "seconds": round(model["training"]["seconds"])}
        rows.append({"experiment": name, "network": network, "encoder": encoder} | losses | cost)
    return Shown(pd.DataFrame(rows), f"Losses at the end of training; lower is better. {learnt_from(material)}")


def losses(material: Material) -> Shown:
    histories, models = material.histories(), material.models()
    lines = -(-len(histories) // 2)
    figure, grid = panels(lines, 2, 2.1 * lines + 0.2)
    for axes, (name, history) in zip(grid.flat, histories.items(), strict=False):
        draw_losses(axes, history, models[name]["training"]["loss"])
        axes.set_title(name)
    if len(histories) == 1:
        draw_rate(grid[0, 1], *histories.values())
    elif len(histories) % 2:
        grid[-1, -1].set_axis_off()
    caption = (
        "The mean training loss since the point before, and the validation loss at each point. A validation loss that "
        f"rises while the other falls would be overfitting. {learnt_from(material)}"
    )
    return Shown(pd.concat(history.assign(experiment=name) for name, history in histories.items()), caption, figure)


def losses_by_type(material: Material) -> Shown:
    (history,), (model,) = material.histories().values(), material.models().values()
    loss, fields = model["training"]["loss"], scores_by_type(material).drop_duplicates(FIELD)
    fields["batch"] = 1 + fields.groupby("label").cumcount() % TEST_BATCHES
    batches = fields.groupby(["label", "batch"], as_index=False)["loss"].mean().rename(columns={"loss": "test_loss"})
    means = fields.groupby("label")["loss"].mean()
    figure, ((curves, rate, tests),) = panels(1, 3, 2.5)
    draw_losses(curves, history, loss)
    draw_rate(rate, history)
    for place, (label, own) in enumerate(batches.groupby("label")):
        tests.plot(place + np.linspace(-0.2, 0.2, len(own)), own["test_loss"], "o", color=BLUE, markersize=3)
        tests.hlines(means[label], place - 0.3, place + 0.3, color="black")
    tests.axhline(history["validation_loss"].iloc[-1], color=ORANGE, linestyle="--", label="last validation")
    tests.set_xticks(range(len(means)), [short(label, 14) for label in means.index], rotation=30, ha="right")
    tests.set_ylabel(f"Test {loss_name(loss).lower()}")
    from_zero(tests)
    tests.legend(loc="lower right")
    caption = (
        f"Left and middle: training. Right: the test loss for each {material.label or 'set'}, in up to {TEST_BATCHES} "
        f"batches (dots) and in all (bars): {', '.join(f'{label} {mean:.3f}' for label, mean in means.items())}. "
        "Types near the dashed line are segmented as well as those trained on. "
        f"{counted(fields)}. {learnt_from(material)}"
    )
    return Shown(pd.concat([history, batches.assign(mean_test_loss=batches["label"].map(means))]), caption, figure)
