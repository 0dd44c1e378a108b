import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

from helpers import save, scene
from topoplate.plates.checks import focus, saturated_share
from topoplate.plates.images import BadImageError, read_planes
from topoplate.plates.pixels import blurred
from topoplate.plates.selection import ImageRef
from topoplate.plates.tiff_metadata import read_header

THREE = np.stack([scene(seed=seed) for seed in range(3)])


@pytest.mark.parametrize(
    "options",
    [{"compression": c} for c in (None, "lzw", "deflate", "zstd", "packbits")]
    + [{"byteorder": ">"}, {"tile": (32, 32)}, {"bigtiff": True}]
    + [{"compression": "lzw"} | more for more in ({"byteorder": ">", "predictor": True}, {"tile": (48, 48)})],
)
def test_any_tiff_gives_the_same_pixels(options):
    assert np.array_equal(read_planes(ImageRef(str(save("a.tif", **options)))), scene()[None])


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (THREE, {"imagej": True, "metadata": {"axes": "CYX"}}),
        (THREE, {"ome": True, "photometric": "minisblack", "metadata": {"axes": "CYX"}}),
        (THREE, {"photometric": "minisblack", "metadata": None}),
        (THREE, {"photometric": "rgb", "planarconfig": "separate"}),
        (np.moveaxis(THREE, 0, -1), {"photometric": "rgb"}),
    ],
)
def test_index_chooses_a_channel(pixels, options):
    path = str(save("a.tif", pixels, **options))
    assert np.array_equal(read_planes(ImageRef(path, 2))[0], THREE[2])
    with pytest.raises(BadImageError, match="holds 3 channels"):
        read_planes(ImageRef(path))
    with pytest.raises(BadImageError, match="no channel at index 3"):
        read_planes(ImageRef(path, 3))


def test_png_is_in_rgb_order_and_grey_needs_no_index():
    imagecodecs.imwrite("rgb.png", np.dstack(list(THREE)))
    imagecodecs.imwrite("grey.png", np.dstack([THREE[0]] * 3 + [np.full_like(THREE[0], 65535)]))
    assert np.array_equal(read_planes(ImageRef("rgb.png", 0)), read_planes(ImageRef("grey.png")))


def test_planes_are_kept_and_time_points_never_mixed():
    stack = np.stack([THREE, THREE + 1], axis=1)
    save("z.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    save("t.tif", THREE, imagej=True, metadata={"axes": "TYX"})
    assert np.array_equal(read_planes(ImageRef("z.tif", 1)), THREE + 1)
    with pytest.raises(BadImageError, match="3 time points"):
        read_planes(ImageRef("t.tif"))


@pytest.mark.parametrize("compression", [None, "lzw"])
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: bytes(len(data)), "filled with zeros"),
        (lambda data: b"", "empty"),
        (lambda data: b"not an image at all, only some text", "unreadable"),
    ],
)
def test_damage_is_named(compression, damage, reason):
    path = save("a.tif", compression=compression)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadImageError, match=reason):
        read_planes(ImageRef("a.tif"))


def test_a_vast_image_is_refused_from_its_header():
    data = bytearray(imagecodecs.png_encode(scene()))
    data[16:24] = struct.pack(">II", 60000, 60000)
    Path("vast.png").write_bytes(data)
    with pytest.raises(BadImageError, match="too large: 60000 x 60000"):
        read_planes(ImageRef("vast.png"))


def test_pixel_size_is_taken_only_where_it_is_meant():
    save("imagej.tif", imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    save("ome.tif", ome=True, metadata={"PhysicalSizeX": 325, "PhysicalSizeXUnit": "nm"})
    save("print.tif", resolution=(72, 72), resolutionunit="inch")
    assert [read_header(f"{name}.tif").pixel_size_um for name in ("imagej", "ome", "print")] == [0.5, 0.325, None]


def test_focus_and_saturation():
    sharp = scene().astype(np.float32)
    assert focus(sharp * 16 + 1000) == pytest.approx(focus(sharp), rel=1e-3)
    assert focus(blurred(sharp, 4)) < 0.6 * focus(sharp)
    assert saturated_share(scene()) == 0
    assert saturated_share(scene(light=8)) == pytest.approx(3 * np.pi * 9**2 / 128**2, rel=0.2)
