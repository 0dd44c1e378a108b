"""How a network learnt."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topoplate.figures.style import BLUE, ORANGE, from_zero, panels


def loss_name(loss: str) -> str:
    return "Cross-entropy" if loss == "cross_entropy" else "Dice + cross-entropy"


def clock(axes: Axes, history: pd.DataFrame) -> pd.Series:
    unit = "epoch" if "epoch" in history else "step"
    axes.set_xlabel(unit.capitalize())
    axes.xaxis.get_major_locator().set_params(integer=True)
    return history[unit]


def draw_losses(axes: Axes, history: pd.DataFrame, loss: str) -> None:
    for side, line, colour in (("training", ".-", BLUE), ("validation", ".--", ORANGE)):
        axes.plot(clock(axes, history), history[f"{side}_loss"], line, color=colour, markersize=3, label=side)
    axes.set_ylabel(loss_name(loss))
    from_zero(axes)
    axes.legend()


def draw_rate(axes: Axes, history: pd.DataFrame) -> None:
    axes.plot(clock(axes, history), history["learning_rate"], ".-", color="black", markersize=3)
    axes.set_ylabel("Learning rate")
    from_zero(axes)


def training_curves(history: pd.DataFrame, loss: str) -> Figure:
    figure, ((losses, iou),) = panels(1, 2, 2.4)
    draw_losses(losses, history, loss)
    when, kept = clock(iou, history), history["chosen"] == "yes"
    iou.plot(when, history["validation_iou"], color=ORANGE)
    iou.plot(when[kept], history["validation_iou"][kept], "o", color="black", label="weights kept", clip_on=False)
    iou.set(ylabel="Validation IoU", ylim=(0, 1))
    iou.legend()
    return figure
