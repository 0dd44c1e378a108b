"""The data themselves: stains, inputs, truths and point clouds."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from topoplate.errors import UserError
from topoplate.exhibits import Shown
from topoplate.figures.predictions import CLASS_COLOURS, tinted
from topoplate.figures.style import BLUE, WIDTH, panels, scale_bar, short, show_image
from topoplate.paper.material import Material
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, ORGANELLES
from topoplate.plates.fields import Field, each_sound, read_fields
from topoplate.plates.pixels import resized, shrunk
from topoplate.segmentation.classes import class_masks
from topoplate.segmentation.experiments import Task
from topoplate.segmentation.inputs import stacked_rgb
from topoplate.stores import Record, by_plate, fetch_records
from topoplate.topology.clouds import contour_cloud, resize_cell, resize_cloud

DISPLAY_PERCENTILES = (0.5, 99.8)
ALL_BAD = "The fields for a picture are all bad. Choose others with the figure's where setting."
NAMES = {"er": "ER"}


def first_sound[Read](material: Material, kind: str, read: Callable[[Field], Read]) -> tuple[Field, Read]:
    for found in each_sound(read_fields(material.pictures[kind]), lambda field: (field, read(field))):
        return found
    raise UserError(ALL_BAD)


def fullest(material: Material, number: int, kind: str) -> tuple[Field, Record]:
    """The fullest of the few fields on offer. Each label's have a store of their own."""
    fields = {field.key: field for field in read_fields(material.pictures[kind])}
    stores = by_plate([material.files["truths"][number]])
    if not (records := fetch_records(stores, [(stores[0][0], key) for key in fields]).values()):
        raise UserError(ALL_BAD)
    record = max(records, key=lambda record: record.arrays["labels"].astype(bool).sum())
    return fields[record.key], record


def described(field: Field, kind: str) -> str:
    return f"{field.key} of plate {field.plate}" + (f" ({kind})" if kind else "")


def stains(material: Material) -> Shown:
    rows = [
        (material.entry["names"].get(role), role, *material.channels[role])
        for role in (*ORGANELLES, BRIGHTFIELD)
        if role in material.channels
    ]
    caption = "Each stain is named by the config. Its channel, and the number of its images, are read from the files."
    return Shown(pd.DataFrame(rows, columns=["stain", "marker", "channel", "images"]), caption)


def channels(material: Material) -> Shown:
    def planes(field: Field) -> dict[str, np.ndarray]:
        roles = [role for role in (*ORGANELLES, BRIGHTFIELD) if role in field.images]
        return {role: field.planes(role)[0] if role == BRIGHTFIELD else field.stain(role) for role in roles}

    (kind,) = material.pictures
    field, images = first_sound(material, kind, planes)
    columns = min(3, len(images))
    lines = -(-len(images) // columns)
    figure, grid = panels(lines, columns, lines * (WIDTH / 3 + 0.2) + 0.15, columns * WIDTH / 3)
    rows = []
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (role, image) in zip(grid.flat, images.items(), strict=False):
        black, white = np.percentile(image, DISPLAY_PERCENTILES)
        show_image(axes, image, vmin=black, vmax=white)
        scale_bar(axes, image.shape[1], field.pixel_size_um(role))
        axes.set_title(NAMES.get(role, role.capitalize()))
        rows.append({"plate": field.plate, "key": field.key, "channel": role, "black_at": black, "white_at": white})
    caption = (
        f"The channels of one field, {described(field, kind)}. Each is shown linearly from its "
        f"{DISPLAY_PERCENTILES[0]}th to its {DISPLAY_PERCENTILES[1]}th percentile, and is otherwise raw."
    )
    return Shown(pd.DataFrame(rows), caption, figure)


def inputs_and_truths(material: Material) -> Shown:
    task = Task(**material.tasks[material.entry["experiment"]])
    if task.input == BRIGHTFIELD or task.target == NUCLEI:
        raise UserError("A figure of kind inputs_and_truths needs an experiment from the stains to the organelles.")
    figure, grid = panels(len(material.pictures), 3, len(material.pictures) * (WIDTH / 3 + 0.15) + 0.6)
    rows = []
    for number, (row, kind) in enumerate(zip(grid, material.pictures, strict=True)):
        field, truth = fullest(material, number, kind)
        labels = truth.arrays["labels"]
        seen = (task.size, task.size) if task.tiling == "resize" else labels.shape
        stack = stacked_rgb([resized(stain, seen) for stain in field.stains(ORGANELLES)])
        row[0].set_axis_off()
        if BRIGHTFIELD in field.images:
            plane = field.planes(BRIGHTFIELD)[0]
            show_image(row[0], np.interp(plane, np.percentile(plane, DISPLAY_PERCENTILES), (0, 1)))
        show_image(row[1], tinted(np.zeros(seen), labels, CLASS_COLOURS, 1), labels.shape)
        show_image(row[2], np.moveaxis(stack, 0, -1), labels.shape)
        for axes, title in zip(
            row, (f"{short(kind)}: brightfield".lstrip(": "), "truth", "stacked input"), strict=True
        ):
            axes.set_title(title)
            scale_bar(axes, labels.shape[1], field.pixel_size_um(NUCLEI))
        shares = {f"{name}_share": mask.mean() for name, mask in class_masks(labels, ORGANELLES).items()}
        rows.append({"label": kind, "plate": field.plate, "key": field.key} | shares)
    patches = [Patch(color=colour, label=name) for name, colour in zip(ORGANELLES, CLASS_COLOURS, strict=True)]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches), title="Colours of the truth")
    caption = (
        f"One field in each row, {len(rows)} in all. The truth thresholds each stain by the {task.truth} rule, with "
        "nuclei on top. The stack has mitochondria in red, actin in green, ER in blue and nuclei in yellow, at "
        f"{seen[1]} × {seen[0]} pixels; its colours are the network's channels, not the legend's."
    )
    return Shown(pd.DataFrame(rows), caption, figure)


def point_clouds(material: Material) -> Shown:
    (kind,) = material.pictures
    field, truth = fullest(material, 0, kind)
    labels, cover, pixel = truth.arrays["labels"], truth.arrays["cover"], truth.facts["pixel_size_um"]
    coarse, unit = len(labels) / len(cover), "µm" if pixel else "px"
    methods = {
        "resize": (
            shrunk(cover, resize_cell(cover)) > 0,
            (resize_cloud(cover) + 0.5) * coarse - 0.5,
        ),
        "contour": (labels > 0, contour_cloud(truth.arrays["nuclei"])),
    }
    figure, grid = panels(2, 3, 2 * WIDTH / 3 + 0.2)
    tables = []
    for (stain, masked, cloud), (name, (mask, points)) in zip(grid, methods.items(), strict=True):
        show_image(stain, truth.arrays["overview"].astype(np.float32), labels.shape, vmin=-0.1, vmax=1.8)
        show_image(masked, mask, labels.shape, vmin=0, vmax=1)
        for axes, title in ((stain, "nuclear stain"), (masked, f"mask, {mask.shape[1]} × {mask.shape[0]}")):
            scale_bar(axes, labels.shape[1], pixel)
            axes.set_title(title)
        points, (height, width) = points * (pixel or 1), np.multiply(labels.shape, pixel or 1)
        cloud.scatter(*points.T, s=2 if name == "resize" else 9, color=BLUE, linewidths=0)
        cloud.set(xlim=(0, width), ylim=(height, 0), xlabel=f"x ({unit})", ylabel=f"y ({unit})", aspect="equal")
        cloud.set_title(f"{name}: {len(points):,} points")
        tables.append(pd.DataFrame(points, columns=["x", "y"]).assign(cloud=name, unit=unit))
    caption = (
        f"Two point clouds of one field, {described(field, kind)}, masked by the {material.truth_rule} rule. Resizing "
        "(top) gives a point for each cell of a coarse grid that holds any nucleus. Contours (bottom) give one for "
        "each object's centre."
    )
    return Shown(pd.concat(tables), caption, figure)
