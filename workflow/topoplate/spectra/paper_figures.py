"""The paper's figures."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topoplate.exhibits import Shown
from topoplate.figures.classification import confusion_matrices
from topoplate.figures.style import BLUE, DIMENSION_COLOURS, GREY, panels, short
from topoplate.spectra.benchmark import as_predictions, lesson_of, predicted_by
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import rips_columns
from topoplate.spectra.figures import SHIFT
from topoplate.spectra.grids import rips_sets
from topoplate.spectra.listing import TEST, TRAINING
from topoplate.spectra.paper_material import Material
from topoplate.topology.vectorisers import DiagramVectors

MOST_DRAWN = 600  # spectra in a panel


def most_typical(spectra: Spectra) -> Spectra:
    rows = spectra.intensities[0]
    return spectra.only(np.arange(len(rows)) == np.linalg.norm(rows - np.median(rows, axis=0), axis=1).argmin())


def examples(material: Material) -> Shown:
    spectra = material.side(TRAINING)
    names = list(material.entry.get("classes") or sorted(set(spectra.rows["label"])))
    names, numbers = [name for name in names if name in set(spectra.rows["label"])], {"wavenumber": spectra.axis}
    figure, grid = panels(rows := (len(names) + 1) // 2, 2, 1.8 * rows + 0.2)
    for axes, name in zip(grid.flat, names, strict=False):
        numbers[f"intensity_{name}"] = counts = most_typical(spectra.only(spectra.rows["label"] == name)).intensities[
            0, 0
        ]
        axes.plot(spectra.axis, counts, linewidth=0.8)
        axes.set(title=short(name), xlabel=SHIFT, ylabel="Intensity")
    grid[-1, -1].set_visible(len(names) % 2 == 0)
    return Shown(pd.DataFrame(numbers), "The spectrum nearest to each class's median, after cleaning.", figure)


def all_spectra(material: Material) -> Shown:
    spectra = material.spectra
    sides = [side for side in (TRAINING, TEST) if side in set(spectra.rows["side"])]
    figure, (row,) = panels(1, len(sides), 2.6)
    numbers = {"wavenumber": spectra.axis}
    for axes, side in zip(row, sides, strict=True):
        rows = spectra.only(spectra.rows["side"] == side).intensities[0]
        axes.plot(
            spectra.axis, rows[:: 1 + len(rows) // MOST_DRAWN].T, color=BLUE, linewidth=0.3, alpha=0.15, rasterized=True
        )
        axes.set(title=f"{len(rows)} {side} spectra", xlabel=SHIFT, ylabel="Intensity")
        numbers |= {f"{side}_mean": rows.mean(axis=0), f"{side}_sd": rows.std(axis=0)}
    return Shown(pd.DataFrame(numbers), f"The spectra after cleaning, up to {MOST_DRAWN} in a panel.", figure)


def pipeline(material: Material) -> Shown:
    one = most_typical(material.side(TRAINING))
    figure, grid = panels(3, 2, 6.2)
    spectrum, diagram, image, *curves = grid.flat
    spectrum.plot(one.axis, one.intensities[0, 0], ".", markersize=1.5)
    spectrum.set(title="(a) Spectrum, as points", xlabel=SHIFT, ylabel="Intensity")
    tables, fused = [], rips_columns(one, "fused")
    for dimension, bars in enumerate(rips_columns(one, "concat")[0]):
        diagram.plot(*bars.T, ".", markersize=3, color=DIMENSION_COLOURS[dimension], label=f"H{dimension}")
        tables.append(pd.DataFrame(bars, columns=["birth", "death"]).assign(dimension=dimension))
    diagram.axline((0, 0), slope=1, color=GREY, linewidth=0.6)
    diagram.set(title="(b) Vietoris-Rips diagram", xlabel="Birth", ylabel="Death")
    diagram.legend(loc="lower right")
    vectors = DiagramVectors("image", 25).fit(fused)
    image.pcolormesh(*vectors.grids_[0], vectors.transform(fused).reshape(25, 25) ** 0.5, rasterized=True)
    image.set(title="(c) Persistence image (its root)", xlabel="Birth", ylabel="Lifespan")
    titles = {"landscape": "(d) Landscapes", "silhouette": "(e) Silhouette", "betti": "(f) Betti curve"}
    for axes, (kind, title) in zip(curves, titles.items(), strict=True):
        vectors = DiagramVectors(kind, 100).fit(fused)
        axes.plot(*vectors.grids_[0], vectors.transform(fused).reshape(-1, 100).T, color=BLUE, linewidth=0.8)
        axes.set(title=title, xlabel="Edge length")
    return Shown(pd.concat(tables), "One typical spectrum, its diagram, and four vectors of H0 and H1 fused.", figure)


def confusion(material: Material) -> Shown:
    known, unknown = material.side(TRAINING), material.side(TEST)
    trial, outcomes = material.tried(rips_sets(material.settings["grid"]))
    best = trial.best(outcomes, outcomes)
    best_fold = pd.Series(outcomes[best].predicted == trial.codes).groupby(trial.fold_of).mean().idxmax()
    unknown = replace(unknown, rows=unknown.rows.assign(subject=""))
    lessons = {"(a) one fold": known.only(trial.fold_of != best_fold), "(b) all": known}
    predictions = pd.concat(
        as_predictions(unknown, source="test", features=name, classifier="selected").assign(
            predicted=predicted_by(lesson_of(best.features, taught, unknown), best, material.classifiers, material.seed)
        )
        for name, taught in lessons.items()
    )
    figure, numbers = confusion_matrices(predictions, list(lessons))
    caption = (
        f"The {len(unknown.rows)} test spectra, by the Rips method that was best with one training subject left out "
        f"at a time ({best}): (a) as fitted for its best fold, (b) fitted on all training subjects."
    )
    return Shown(numbers, caption, figure)
