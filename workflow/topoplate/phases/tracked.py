"""From a movie to its tracked nuclei, as they pass from job to job."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.phases.crops import DIAMETER, SIDE, crop_at
from topoplate.phases.frames import Frames, opened
from topoplate.phases.movie_list import Movie, files_of
from topoplate.phases.segmentation import frame_labels, nuclei_table, scale_of, without_padding
from topoplate.phases.tracking import with_tracks
from topoplate.plates.images import BadImageError
from topoplate.plates.pixels import resized
from topoplate.results import Exclusions
from topoplate.stores import Record, read_store

SAMPLED_FRAMES, SHOWN_FRAMES = 5, 3
SAME_SCALE = 1.2
COLUMNS = ("frame", "x", "y", "area", "at_edge", "previous", "track", "parent", "lineage")


def spread_over(frames: Frames, count: int) -> list[int]:
    return [list(frames)[place] for place in np.unique(np.linspace(0, len(frames) - 1, count).astype(int))]


def sound_frames(frames: Frames, numbers: Iterable[int], excluded: Exclusions) -> Iterator[tuple[int, NDArray]]:
    shape = None
    for number in numbers:
        name, read = frames[number]
        try:
            frame = read()
            if frame.shape != (shape := shape or frame.shape):
                raise BadImageError("it differs in size from the movie's first frame")
            if not np.isfinite(frame).all():
                raise BadImageError("holds pixels that are not numbers (NaN or infinite)")
            yield number, without_padding(frame)
        except BadImageError as error:
            excluded.append((name, str(error)))


def resting_diameter(movies: Iterable[Movie]) -> float | None:
    """One for all movies, from the frames whose nuclei are largest: an arrest in mitosis makes them seem small."""
    diameters = []
    for movie in movies:
        with suppress(BadImageError), opened(movie) as frames:
            scales = (scale_of([own], None) for _, own in sound_frames(frames, spread_over(frames, SHOWN_FRAMES), []))
            diameters += [scale.diameter for scale in scales if scale]
    return round(float(np.quantile(diameters, 0.85)), 1) if diameters else None


def check_scale(diameter: float | None, learnt: float) -> None:
    if diameter and not 1 / SAME_SCALE < diameter / learnt < SAME_SCALE:
        raise UserError(
            f"Nuclei seem {diameter:g} pixels across, and resting ones were {learnt:.0f} where the model learnt. That "
            "may be another magnification, or cells held in mitosis. Set phases.nucleus_diameter_px to a resting one's."
        )


def track_frames(frames: Frames, diameter: float | None, excluded: Exclusions) -> tuple[dict, dict]:
    faults: Exclusions = []
    if not (sample := [frame for _, frame in sound_frames(frames, spread_over(frames, SAMPLED_FRAMES), faults)]):
        raise BadImageError(faults[0][1])
    if not (scale := scale_of(sample, diameter)):
        raise BadImageError("no nuclei were found in it")
    tables, crops, shown, wanted = [], list[NDArray](), {}, spread_over(frames, SHOWN_FRAMES)
    for number, frame in sound_frames(frames, frames, excluded):
        labels, image = frame_labels(frame, scale), frame.astype(np.float32)
        tables.append(table := nuclei_table(labels, frame.shape).assign(frame=number))
        crops += (crop_at(image, x, y, scale.diameter * SIDE / DIAMETER) for x, y in table[["x", "y"]].to_numpy())
        if number in wanted:
            shown[f"shown_{number}"] = np.stack([resized(image, labels.shape), labels.astype(np.float32)])
    if not crops:
        raise BadImageError("no nuclei were found in it")
    nuclei = with_tracks(pd.concat(tables, ignore_index=True), scale.diameter)
    arrays = {column: nuclei[column].to_numpy() for column in COLUMNS} | {"crops": np.array(crops)} | shown
    return arrays, {"diameter": scale.diameter, "shape": sample[0].shape, "frames": max(frames) + 1}


def track_movies(movies: Iterable[Movie], diameter: float | None, excluded: Exclusions) -> Iterator[Record]:
    """What cannot be used is added to `excluded`."""
    for number, movie in enumerate(movies):
        try:
            with opened(movie) as frames:
                arrays, facts = track_frames(frames, diameter, excluded)
            yield Record(str(number), arrays, facts | {"name": movie["name"], "condition": movie["condition"]})
        except BadImageError as error:
            excluded += ((path, str(error)) for path in files_of(movie))


def read_movies(stores: Iterable[str]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Each movie with its nuclei, whose index is their row in its crops."""
    for record in (record for path in stores for record in read_store(path)):
        about = {"movie": record.facts["name"], "condition": record.facts["condition"]}
        yield record, pd.DataFrame(about | {column: record.arrays[column][:] for column in COLUMNS})


def movie_table(stores: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"movie": own.facts["name"], "condition": own.facts["condition"], "frames": own.facts["frames"]}
        | {"nucleus_diameter_px": own.facts["diameter"], "nuclei": len(nuclei), "tracks": nuclei["track"].nunique()}
        | {"divisions": len(set(nuclei["parent"]) - {0})}
        for own, nuclei in read_movies(stores)
    )
