"""The diagrams of one field. They are stored, so that no vector ever needs an image."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from topoplate.plates.pixels import Image, Mask, blurred, distance_inside
from topoplate.stores import Record
from topoplate.topology.clouds import contour_cloud, resize_cloud
from topoplate.topology.diagrams import alpha_diagrams, cubical_diagrams
from topoplate.truth.measures import AREA

FILTRATIONS = ("contour", "resize", "shape", "texture")
DIMMEST_TEXTURE = 0.1  # of a usual nucleus's brightness; flat below that, so that noise makes no bars


def signed_distance(mask: Mask) -> Image:
    """Negative inside nuclei, where it tells of their size and shape; positive outside, where it tells of spacing."""
    if mask.all() or not mask.any():
        return np.zeros(mask.shape, np.float32)
    return distance_inside(~mask) - distance_inside(mask)


def field_diagrams(truth: Record, filtrations: Iterable[str] = FILTRATIONS) -> Record:
    """Lengths are in micrometres if the pixel size is known, else in pixels."""
    cover, nuclei, shape = truth.arrays["cover"][:], truth.arrays["nuclei"][:], truth.facts["shape"]
    overview = truth.arrays["overview"][:].astype(np.float32) / truth.facts.get("usual_brightness", 1)
    pixel = truth.facts["pixel_size_um"] or 1.0
    coarse_pixel = pixel * shape[0] / len(overview)
    flat = np.zeros_like(overview)
    diagrams: dict[str, Callable[[], list[NDArray]]] = {
        "contour": lambda: alpha_diagrams(contour_cloud(nuclei) * pixel),
        "resize": lambda: [bars * coarse_pixel for bars in alpha_diagrams(resize_cloud(cover))],
        "shape": lambda: cubical_diagrams(signed_distance(cover > 127) * coarse_pixel),
        "texture": lambda: cubical_diagrams(-blurred(overview, 0.5).clip(DIMMEST_TEXTURE) if len(nuclei) else flat),
    }
    arrays = {
        f"{name}_h{dimension}": bars.astype(np.float32)
        for name in filtrations
        for dimension, bars in enumerate(diagrams[name]())
    }
    facts = {"unit": "µm" if truth.facts["pixel_size_um"] else "px", "side": pixel * max(shape)}
    facts["area"] = pixel**2 * shape[0] * shape[1]
    return Record(truth.key, arrays | {"areas": nuclei[:, AREA] * np.float32(pixel**2)}, facts)
