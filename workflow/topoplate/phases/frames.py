"""A movie's pixels, one frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
import zarr
from numpy.typing import NDArray

from topoplate.phases.movie_list import Movie, time_axis
from topoplate.plates.images import BadImageError, check_size, chosen_channel, decoding, listed_image
from topoplate.plates.pixels import projected

Frames = dict[int, tuple[str, Callable[[], NDArray]]]  # by number: how messages name it, and how to read it


def frames_of_stack(tiff: tifffile.TiffFile, path: str, index: int | None) -> Frames:
    series = tiff.series[0]
    axis, plane = time_axis(series.axes, series.shape), series.keyframe.shape
    check_size(plane, plane)
    stack = zarr.open_array(series.aszarr(level=0), mode="r")

    def read(number: int) -> NDArray:
        with decoding(path):
            if axis is None:  # each frame was appended as an image of its own
                return projected(chosen_channel(tiff.series[number].asarray(), tiff.series[number].axes, index))
            pixels = np.asarray(stack[(slice(None),) * axis + (number,)])
            return projected(chosen_channel(pixels, series.axes[:axis] + series.axes[axis + 1 :], index))

    if axis is not None and len(tiff.series) > 1 and tiff.series[1].shape == series.shape:
        raise BadImageError(f"holds {len(tiff.series)} movies: save each as a file of its own")
    count = len(tiff.series) if axis is None else series.shape[axis]
    if (stated := (tiff.imagej_metadata or {}).get("images", 0)) > series.size // np.prod(plane):
        raise BadImageError(f"truncated: it should hold {stated} images")
    return {number: (f"{path}, frame {number}", partial(read, number)) for number in range(count)}


@contextmanager
def opened(movie: Movie) -> Iterator[Frames]:
    if "frames" in movie:
        yield {number: (refs[0].path, partial(listed_image, refs)) for number, refs in movie["frames"].items()}
        return
    path, index, _ = movie["stack"]
    if not Path(path).is_file():
        raise BadImageError("missing: there is no such file")
    with decoding(path):
        tiff = tifffile.TiffFile(path)
    with tiff:
        with decoding(path):
            frames = frames_of_stack(tiff, path, index)
        yield frames
