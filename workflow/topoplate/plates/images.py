"""Reading pixels from TIFF, PNG and Zarr. Files are only ever opened for reading."""

import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray

from topoplate.errors import UserError
from topoplate.files import patiently
from topoplate.plates.pixels import projected
from topoplate.plates.selection import ImageRef

MOST_PIXELS = 2**29  # in what is read from one file: 128 planes of 2048 x 2048
MOST_PLANE_PIXELS = 2**27  # 11,585 x 11,585
PNG_MAGIC = b"\x89PNG\r\n\x1a\n"


class BadImageError(Exception):
    """One file cannot be used. The message is the reason given in exclusions.csv."""


def check_size(plane: tuple[int, ...], whole: tuple[int, ...]) -> None:
    if math.prod(plane) > MOST_PLANE_PIXELS or math.prod(whole) > MOST_PIXELS:
        raise BadImageError(
            f"too large: {' x '.join(map(str, whole))} pixels, and the limit is "
            f"{MOST_PLANE_PIXELS:,} in a plane and {MOST_PIXELS:,} in a file"
        )


def read_tiff(ref: ImageRef) -> tuple[NDArray, str]:
    with tifffile.TiffFile(ref.path) as tiff:
        source = tiff.pages[int(ref.part)] if ref.part else tiff.series[0]
        page = source.keyframe
        check_size((page.imagelength, page.imagewidth), source.shape)
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        if max(ends) > tiff.filehandle.size:
            raise BadImageError("truncated: the file ends before its pixels do")
        plain = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK and page.bitspersample in (8, 16)
        if plain and page.compression == tifffile.COMPRESSION.LZW and source.axes == "YX" and len(tiff.pages) == 1:
            return imagecodecs.tiff_decode(Path(ref.path).read_bytes()), "YX"  # libtiff's LZW is twice as fast
        return source.asarray(maxworkers=1), source.axes


def read_png(ref: ImageRef, head: bytes) -> tuple[NDArray, str]:
    width, height = struct.unpack(">II", head[16:24])
    check_size((height, width), (height, width))
    pixels = imagecodecs.png_decode(Path(ref.path).read_bytes())
    if pixels.ndim == 2:
        return pixels, "YX"
    return pixels[..., : 3 if pixels.shape[2] > 2 else 1], "YXS"  # without transparency


def read_zarr(ref: ImageRef) -> tuple[NDArray, str]:
    import zarr  # slow to import, and most plates are TIFF

    array = zarr.open_array(ref.path, mode="r")
    check_size(array.shape[-2:], array.shape[-2:])
    return array[tuple(int(number) for number in ref.part.split(",") if number)], "YX"


def read_with_axes(ref: ImageRef) -> tuple[NDArray, str]:
    path = Path(ref.path)
    if path.is_dir():
        return read_zarr(ref)
    with path.open("rb") as file:
        head = file.read(24)
    if not any(head):
        raise BadImageError("unreadable: the file is " + ("filled with zeros" if head else "empty"))
    return read_png(ref, head) if head.startswith(PNG_MAGIC) else read_tiff(ref)


def only_channel(channels: NDArray) -> NDArray:
    """Grey saved as RGB, and one stain saved in one colour, need no index."""
    lit = [channel for channel in channels if channel.any()] or [channels[0]]
    if not all(np.array_equal(lit[0], channel) for channel in lit[1:]):
        raise BadImageError(
            f"holds {len(channels)} channels: say which to use in a sheet's \"index\" column, or a study's index"
        )
    return lit[0]


def chosen_channel(pixels: NDArray, axes: str, index: int | None) -> NDArray:
    sizes = {axis: size for axis, size in zip(axes, pixels.shape, strict=True) if size > 1 and axis not in "YX"}
    if "T" in sizes:
        raise BadImageError(f"holds {sizes['T']} time points: save each as a file of its own, or use OME-TIFF")
    # Pages of unstated meaning (I, Q) count as channels, so that they are never projected into one another.
    axis = next((axis for axis in "CSIQ" if axis in sizes), None)
    channels = np.moveaxis(pixels, axes.index(axis), 0) if axis else pixels[None]
    if index is None:
        chosen = only_channel(
            channels[:3] if axis == "S" and len(channels) == 4 and np.ptp(channels[3]) == 0 else channels
        )
    elif index < len(channels):
        chosen = channels[index]
    else:
        raise BadImageError(f"has no channel at index {index}: it holds {len(channels)}, counted from 0")
    if set(sizes) - {axis, "Z"}:
        raise BadImageError(f"has axes {axes}, and only channels and focal planes can be told apart")
    return chosen.reshape(-1, pixels.shape[axes.index("Y")], pixels.shape[axes.index("X")])


@contextmanager
def decoding(path: str) -> Iterator[None]:
    try:
        yield
    except (BadImageError, MemoryError, ImportError):
        raise
    except Exception as error:
        # Decoders fail in many ways. A failing disk is not the image's fault, so it stops the job.
        if isinstance(error, OSError) and error.errno:
            raise UserError(
                f"{path} was there when the run began, and now cannot be read: {error.strerror}. "
                "Run again once its disk is back; if it is gone for good, it will be left out then."
            ) from None
        raise BadImageError(f"unreadable, perhaps truncated: {error}") from None


def decoded(ref: ImageRef) -> tuple[NDArray, str]:
    with decoding(ref.path):
        return patiently(lambda: read_with_axes(ref))


def read_planes(ref: ImageRef) -> NDArray:
    """One channel as (focal planes, height, width), in the file's own type."""
    try:
        pixels, axes = decoded(ref)
    except BadImageError:
        pixels, axes = decoded(ref)  # one short or garbled read does not condemn a file
    planes = chosen_channel(pixels, axes, ref.channel)
    if planes.dtype.kind == "f" and not np.isfinite(planes).all():
        raise BadImageError("holds pixels that are not numbers (NaN or infinite)")
    return planes


def read_stack(refs: Sequence[ImageRef], what: str) -> NDArray:
    """The focal planes of one channel, from all its files."""
    stacks = [read_planes(ref) for ref in refs]
    if len({stack.shape[1:] for stack in stacks}) > 1:
        raise BadImageError(f"its {what} differ in size")
    return stacks[0] if len(stacks) == 1 else np.concatenate(stacks)


def listed_image(refs: Sequence[ImageRef]) -> NDArray:
    """One channel as one plane, from files that a sheet names and no one has looked for yet."""
    if not all(Path(ref.path).exists() for ref in refs):
        raise BadImageError("missing: there is no such file")
    return projected(read_stack(refs, "focal planes"))
