"""Tracks, and what they say of mitosis."""

from collections.abc import Iterable
from itertools import cycle as repeating
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from topoplate.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION, YELLOW, panels, short, show_image
from topoplate.phases.crops import SIDE, UNIT, ZERO
from topoplate.phases.timing import is_mitotic
from topoplate.phases.tracked import SHOWN_FRAMES, read_movies

MOST_MOVIES, MOST_TRACKS, GALLERY_FRAMES = 4, 8, 16
TAIL = 15  # frames
COLOURS = (ORANGE, SKY, GREEN, VERMILION, PINK, YELLOW, BLUE)


def track_plot(stores: Iterable[str]) -> tuple[Figure, pd.DataFrame]:
    movies = [
        (own.facts, {int(name[6:]): own.arrays[name][:] for name in own.arrays if name.startswith("shown_")}, nuclei)
        for own, nuclei in islice(read_movies(stores), MOST_MOVIES)
    ]
    tallness = np.clip(np.divide(*movies[0][0]["shape"]), 0.3, 1.5)
    figure, grid = panels(len(movies), SHOWN_FRAMES, len(movies) * (2.35 * tallness + 0.2) + 0.15)
    for axes in grid.flat:
        axes.set_axis_off()
    for row, (facts, shown, nuclei) in zip(grid, movies, strict=True):
        places, (height, width) = nuclei[["x", "y"]].to_numpy(), facts["shape"]
        for axes, (frame, (image, labels)) in zip(row, sorted(shown.items()), strict=False):
            show_image(axes, image, facts["shape"], vmax=np.quantile(image, 0.999))
            edges = (labels > 0) & (
                (labels != np.roll(labels, 1, 0))
                | (labels != np.roll(labels, -1, 0))
                | (labels != np.roll(labels, 1, 1))
                | (labels != np.roll(labels, -1, 1))
            )
            axes.imshow(edges[..., None] * [0, 0.9, 1, 0.8], extent=(-0.5, width - 0.5, height - 0.5, -0.5))
            recent = nuclei[nuclei["frame"].between(frame - TAIL, frame) & (nuclei["previous"] >= 0)]
            steps = np.stack([places[recent["previous"]], places[recent.index]], axis=1)
            axes.add_collection(LineCollection(list(steps), colors=ORANGE, linewidths=0.7))
            axes.set_title(f"{short(facts['name'], 22)}, frame {frame}")
    return figure, pd.concat(nuclei.groupby(["movie", "frame"]).size() for *_, nuclei in movies).reset_index(
        name="nuclei"
    )


def timing_plot(
    index: pd.DataFrame, stretches: pd.DataFrame, durations: pd.DataFrame, cycle: list[str], minutes: float | None
) -> tuple[Figure, pd.DataFrame]:
    figure, ((over_time, lengths),) = panels(1, 2, 3)
    unit, step = ("minutes", minutes) if minutes else ("frames", 1)
    conditions, random = index.groupby("condition"), np.random.default_rng(0)
    for number, ((name, own), colour) in enumerate(zip(conditions, repeating((BLUE, *COLOURS[:-1])))):
        over_time.plot(own["frame"] * step, own["mitotic_index"], color=colour, label=f" {short(name or 'all')}")
        for place, phase in enumerate(cycle[1:]):
            at, width = place + 0.8 * ((number + 0.5) / len(conditions) - 0.5), 0.3 / len(conditions)
            seen = stretches[(stretches["condition"] == name) & (stretches["phase"] == phase)].head(300)
            for finished, marker in ((True, "o"), (False, "^")):
                frames = seen["frames"][seen["finished"] == finished]
                across = at + random.uniform(-width, width, len(frames))
                lengths.plot(across, frames * step, marker, markersize=2.5, color=colour, alpha=0.5)
            median = durations["median_frames"][(durations["condition"] == name) & (durations["phase"] == phase)]
            lengths.hlines(median.dropna() * step, at - width, at + width, color="black")
    over_time.set(xlabel=f"Time ({unit})", ylabel="Mitotic index", ylim=(0, None))
    lengths.set_xticks(range(len(cycle) - 1), [short(name, 14) for name in cycle[1:]])
    lengths.set(ylabel=f"Duration ({unit})", ylim=(0, None), xlim=(-0.5, len(cycle) - 1.5))
    figure.legend(loc="outside lower center", ncols=min(5, len(conditions)))
    return figure, index


def path_through(nuclei: pd.DataFrame, row: int) -> list[int]:
    """From two frames before a row onwards, following one daughter at a division."""
    previous, rows = nuclei["previous"].to_numpy(), [row]
    while len(rows) < 3 and previous[rows[0]] >= 0:
        rows.insert(0, previous[rows[0]])
    while len(rows) < GALLERY_FRAMES and len(later := np.flatnonzero(previous == rows[-1])):
        rows.append(int(later[0]))
    return rows


def gallery(stores: Iterable[str], movies: dict[str, pd.DataFrame], cycle: list[str]) -> tuple[Figure, pd.DataFrame]:
    """The first tracks to enter mitosis in each condition, and not the prettiest."""
    strips: list[tuple[pd.DataFrame, np.ndarray]] = []
    each = max(1, MOST_TRACKS // len({own["condition"].iloc[0] for own in movies.values()}))
    for record, _ in read_movies(stores):
        nuclei = movies[record.facts["name"]]
        mitotic, previous = is_mitotic(nuclei["phase"], cycle).to_numpy(), nuclei["previous"].to_numpy()
        wanted = each - sum(own["condition"].iloc[0] == record.facts["condition"] for own, _ in strips)
        starts = np.flatnonzero(mitotic & (previous >= 0) & ~mitotic[previous])
        for row in (starts if len(starts) else np.flatnonzero(previous < 0))[:wanted]:
            rows = path_through(nuclei, int(row))
            strips.append((nuclei.iloc[rows], np.hstack([record.arrays["crops"][own] for own in rows])))
    strips = strips[: 2 * MOST_TRACKS]
    figure, grid = panels(len(strips), 1, 0.45 * len(strips) + 0.5)
    colours = {cycle[0]: GREY} | dict(zip(cycle[1:], repeating(COLOURS)))
    for axes, (own, strip) in zip(grid.flat, strips, strict=True):
        axes.imshow(strip, cmap="gray", vmin=ZERO, vmax=ZERO + 1.3 * UNIT)
        for place, phase in enumerate(own["phase"]):
            axes.add_patch(
                Rectangle((place * SIDE, SIDE - 7), SIDE - 2, 7, color=colours.get(phase, "white"), linewidth=0)
            )
        axes.set(xlim=(0, GALLERY_FRAMES * SIDE), xticks=[], yticks=[], frame_on=False)
        name = "\n".join(short(own[column].iloc[0], 18) for column in ("condition", "movie")).strip()
        axes.set_ylabel(f"{name}\ntrack {own['track'].iloc[0]}", rotation=0, ha="right", va="center", size=6)
    marks = [Rectangle((0, 0), 1, 1, color=colour) for colour in colours.values()]
    figure.legend(marks, [f" {short(name)}" for name in colours], loc="outside lower center", ncols=min(6, len(marks)))
    return figure, pd.concat(own[["movie", "track", "frame", "phase"]] for own, _ in strips)
