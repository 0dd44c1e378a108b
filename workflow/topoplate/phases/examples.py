"""The labelled crops that classifiers learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from topoplate.errors import UserError, nothing_left
from topoplate.phases.crops import DIAMETER, SIDE, Nucleus, crop_at
from topoplate.phases.labels import listed_crops, listed_places
from topoplate.phases.tracked import SAME_SCALE, read_movies
from topoplate.plates.images import BadImageError, listed_image
from topoplate.plates.pixels import Image
from topoplate.plates.selection import ImageRef
from topoplate.results import Exclusions
from topoplate.settings import Config
from topoplate.stores import Record, read_store, write_store

FARTHEST = 0.75  # in diameters, from a label to the centre of its nucleus
LARGEST_CROP = 1024  # pixels


@dataclass(frozen=True)
class Examples:
    crops: NDArray[np.uint8]
    rows: pd.DataFrame  # path, label, group, frame, and the diameter in its source's pixels

    def write(self, path: str) -> None:
        write_store(path, [Record("examples", {"crops": self.crops.ravel()}, self.rows.to_dict("list"))])

    @classmethod
    def read(cls, path: str) -> Examples:
        (examples,) = (
            cls(own.arrays["crops"][:].reshape(-1, SIDE, SIDE), pd.DataFrame(own.facts)) for own in read_store(path)
        )
        return examples


def centred(image: Image, side: float) -> NDArray[np.uint8]:
    """A small crop is set on its own background, so that sizes stay comparable."""
    margin = max(0, int(side - min(image.shape)) // 2 + 1) if side > min(image.shape) else 0
    padded = np.pad(image, margin, constant_values=np.quantile(image, 0.05))
    return crop_at(padded, (padded.shape[1] - 1) / 2, (padded.shape[0] - 1) / 2, side)


def from_crops(settings: Config, excluded: Exclusions) -> Iterator[tuple[dict, NDArray]]:
    """All are scaled alike, so that the larger nuclei have the size that a movie's resting ones are given."""
    rows, images = [], []
    for row in listed_crops(settings).to_dict("records"):
        try:
            image = listed_image([ImageRef(row["path"], row.pop("index"))]).astype(np.float32)
            if not row["group"]:
                raise BadImageError("it has no group, so it cannot be kept apart from that nucleus's other crops")
            if not np.ptp(image) or max(image.shape) > LARGEST_CROP:
                raise BadImageError("blank" if not np.ptp(image) else f"too large for one nucleus: {image.shape}")
        except BadImageError as error:
            excluded.append((row["path"], str(error)))
            continue
        rows.append(row)
        images.append(image)
    if images:
        side = float(np.quantile([max(image.shape) for image in images], 0.9))
        areas = [Nucleus(centred(image, side)).mask.sum() for image in images[:: 1 + len(images) // 500]]
        ratio = 2 * np.sqrt(np.quantile(areas, 0.75) / np.pi) / DIAMETER
        side *= 1 if 1 / SAME_SCALE < ratio < SAME_SCALE else ratio
        yield from (
            (row | {"diameter": side * DIAMETER / SIDE}, centred(image, side))
            for row, image in zip(rows, images, strict=True)
        )


def nearest_rows(places: pd.DataFrame, nuclei: pd.DataFrame, reach: float) -> NDArray[np.int_]:
    """For each place, the nucleus of its frame that is nearest and within reach, or -1."""
    nucleus_points, points = (own[["x", "y", "frame"]].to_numpy(float) * [1, 1, 2 * reach] for own in (nuclei, places))
    distances, rows = KDTree(nucleus_points).query(points, distance_upper_bound=reach)
    return np.where(np.isfinite(distances), rows, -1)


def from_places(
    settings: Config, movies: list[str], stores: Iterable[str], excluded: Exclusions
) -> Iterator[tuple[dict, NDArray]]:
    folder, places = Path(settings["labels"]).absolute().parent, listed_places(settings, movies)
    reasons = pd.Series("its movie is left out", places.index)
    for record, nuclei in read_movies(stores):
        name, own = record.facts["name"], places[places["movie"] == record.facts["name"]]
        if len(outside := own[~own["frame"].between(0, record.facts["frames"] - 1)]):
            raise UserError(
                f"{outside.index[0]}: {name} has no such frame. It has {record.facts['frames']}, which are counted "
                f"from {settings['first_frame']}. If yours are not, set phases.first_frame."
            )
        rows = pd.Series(nearest_rows(own, nuclei, FARTHEST * record.facts["diameter"]), own.index)
        reasons[own.index] = np.select(
            [rows < 0, own["label"].groupby(rows).transform("nunique") > 1, rows.duplicated()],
            ["no nucleus was found there", "its nucleus has two different labels", "its nucleus is labelled already"],
            "",
        )
        for place, row in rows[reasons[own.index] == ""].items():
            group = own["group"][place] if "group" in own else f"{name}/{nuclei['lineage'][row]}"
            about = {"path": f"{folder}/{place}", "label": own["label"][place], "frame": int(own["frame"][place])}
            yield about | {"group": group, "diameter": record.facts["diameter"]}, record.arrays["crops"][row]
    excluded += ((f"{folder}/{place}", reason) for place, reason in reasons[reasons != ""].items())
    if (lost := (reasons == "no nucleus was found there").mean()) > 0.15:
        raise UserError(
            f"{lost:.0%} of the labels lie on no nucleus. x and y must be pixels from the top left, x across and y "
            "down. If they are, look at figures/phases_tracks.png, and set phases.nucleus_diameter_px."
        )


def gather_examples(settings: Config, movies: list[str], stores: Iterable[str], excluded: Exclusions) -> Examples:
    found = list(from_crops(settings, excluded)) if "crops" in settings else []
    found += from_places(settings, movies, stores, excluded) if "labels" in settings else []
    if not found:
        raise nothing_left("labelled nucleus", excluded)
    return Examples(np.array([crop for _, crop in found]), pd.DataFrame(row for row, _ in found))
