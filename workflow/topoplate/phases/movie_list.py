"""Which files make up each movie, and in what order."""

import math
import re
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.selection import ImageRef
from topoplate.plates.sources.names import EXTENSION
from topoplate.settings import Config
from topoplate.tables.columns import column_named, whole_numbers
from topoplate.tables.file_lists import filled, names_in, read_file_list, refuse_repeats

MOST_FRAMES = 100_000
LONGEST_GAP = 2  # frames, in which a nucleus may go unseen


class Movie(TypedDict):
    name: str
    condition: str
    stack: NotRequired[ImageRef]
    frames: NotRequired[dict[int, list[ImageRef]]]  # by number from 0, each with its focal planes


def files_of(movie: Movie) -> list[str]:
    refs = [movie["stack"]] if "stack" in movie else [ref for own in movie["frames"].values() for ref in own]
    return list(dict.fromkeys(ref.path for ref in refs))


def time_axis(axes: str, shape: tuple[int, ...]) -> int | None:
    """Without a stated one, pages are taken for frames: ImageJ calls a plain stack's slices Z."""
    sizes = {axis: shape[axes.index(axis)] for axis in axes}
    found = [axis for axis in "TIQZ" if sizes.get(axis, 1) > 1] + ["C"] * (sizes.get("C", 1) > 5)
    return axes.index(found[0]) if found else None


def frame_numbers(names: list[str], folder: Path) -> list[int]:
    """From the one number that counts up in the names, so that a lost frame leaves a gap."""
    numbers = [[int(digits) for digits in re.findall(r"\d+", name)] for name in names]
    if len({re.sub(r"\d+", "", name) for name in names}) == 1:
        varying = [column for column in zip(*numbers, strict=False) if len(set(column)) > 1] or [(0,)]
        if len(set(counts := varying[0])) == len(names):
            step = math.gcd(*(count - min(counts) for count in counts)) or 1
            spaced = [(count - min(counts)) // step for count in counts]
            if np.diff(sorted(spaced)).max(initial=0) <= LONGEST_GAP + 1:
                return spaced
            if max(spaced) >= 20 * len(names):  # time stamps
                return pd.Series(counts).rank().astype(int).sub(1).tolist()
            raise UserError(
                f"The numbers of the images in {folder} jump too far for nuclei to be tracked: frames may be lost, or "
                "the numbers may be clock times. List the images in a sheet with the columns path, movie and frame."
            )
    raise UserError(
        f"The images in {folder} are not one numbered series: they may be several channels or positions. "
        "Give each movie a folder, or list them in a sheet with the columns path, movie and frame."
    )


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if EXTENSION.search(path.name) and not path.name.startswith("."))


def movie_at(path: Path, index: int | None, name: str = "", condition: str = "") -> Movie:
    name = name or EXTENSION.sub("", path.name)
    if not path.is_dir():
        return {"name": name, "condition": condition, "stack": ImageRef(str(path), index)}
    if not (files := images_in(path)):
        raise UserError(f"{path} holds no TIFF or PNG frames.")
    numbered = sorted(zip(frame_numbers([file.stem for file in files], path), files, strict=True))
    return {"name": name, "condition": condition, "frames": {n: [ImageRef(str(file), index)] for n, file in numbered}}


def are_stacks(files: list[Path]) -> bool:
    """Whether each is a movie, and not a frame. Many pages without a meaning are taken for frames of a movie."""
    import tifffile  # most runs can be planned without it

    try:
        with tifffile.TiffFile(files[0]) as tiff:
            axes, shape = tiff.series[0].axes, tiff.series[0].shape
    except (ValueError, OSError, IndexError):
        return False
    if (axis := time_axis(axes, shape)) is None or (axes[axis] != "T" and shape[axis] <= 5):
        return False
    if axes[axis] == "Z" and len(files) > 1:
        raise UserError(
            f"{files[0].name} has {shape[axis]} slices, which may be frames or focal planes. List them in a sheet: "
            "with a column frame if each is one time point, and without if each is a movie."
        )
    return True


def movies_in_sheet(path: Path, settings: Config) -> list[Movie]:
    table = read_file_list(path, settings.get("index"))
    rows = pd.DataFrame({"path": table["path"], "channel": table["index"], "condition": ""})
    if "condition" in settings or column_named("condition", table):
        rows["condition"] = names_in(table, settings.get("condition", "condition"), "phases.condition")
    rows["movie"] = table.get("movie", "")
    if "frame" not in table:
        return [movie_at(Path(row.path), row.channel, row.movie, row.condition) for row in rows.itertuples()]
    rows["frame"], movies = whole_numbers(filled(table["frame"])), list[Movie]()
    refuse_repeats(rows[["movie", "frame"]], "frame of one movie")
    for name, own in rows.sort_values("frame").groupby("movie"):
        frames = {int(row.frame - own["frame"].min()): [ImageRef(row.path, row.channel)] for row in own.itertuples()}
        movies.append({"name": name or path.stem, "condition": own["condition"].max(), "frames": frames})
    return movies


def list_movies(settings: Config) -> list[Movie]:
    """A stack, a folder of frames, a folder of either, or a sheet that lists them."""
    path, index = Path(settings["movies"]).absolute(), settings.get("index")
    if not path.exists():
        raise UserError(f"config: phases.movies is {path}, and there is no such folder or file.")
    if path.is_dir():
        files = images_in(path)
        folders = [own for own in sorted(path.iterdir()) if own.is_dir() and own.name[0] != "." and images_in(own)]
        mostly_below = sum(len(images_in(own)) for own in folders) > len(files)
        paths = files if files and are_stacks(files) else folders if mostly_below else [path]
        movies = [movie_at(own, index) for own in paths]
    else:
        movies = [movie_at(path, index)] if EXTENSION.search(path.name) else movies_in_sheet(path, settings)
    if len(twice := (names := pd.Series([movie["name"] for movie in movies]))[names.duplicated()]):
        raise UserError(f'Two movies are called "{twice.iloc[0]}". Name them in a sheet, in a column called movie.')
    if any(max(movie.get("frames", [0])) >= MOST_FRAMES for movie in movies):
        raise UserError(f"A movie's frames are numbered over more than {MOST_FRAMES:,}, which is the limit.")
    return movies
