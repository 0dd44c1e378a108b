"""Reading every image once, to find the bad ones and measure the rest."""

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from topoplate.plates.channels import OUTLINES
from topoplate.plates.images import BadImageError, read_planes
from topoplate.plates.pixels import projected
from topoplate.plates.places import FIELD
from topoplate.plates.selection import image_ref

FOCUS_WINDOW = 1024  # pixels, at the centre
CAMERA_LIMITS = {2**bits - 1 for bits in (8, 10, 12, 14, 16)}


def focus(image: NDArray) -> float:
    """Contrast at about 4 pixels over contrast at about 16. Blur lowers it; gain and offset do not move it."""
    top, left = (max(0, (side - FOCUS_WINDOW) // 2) for side in image.shape)
    level = image[top : top + FOCUS_WINDOW, left : left + FOCUS_WINDOW].astype(np.float32)
    contrast = []
    for _ in range(3):
        level = cv2.pyrDown(level)
        contrast.append(float(cv2.meanStdDev(cv2.Laplacian(level, -1))[1].item()))
    return contrast[0] / contrast[2] if contrast[2] else np.nan


def saturated_share(image: NDArray) -> float:
    """Pixels at the brightest value count when that is a camera's limit, or when many share it."""
    brightest = image.max()
    count = np.count_nonzero(image == brightest)
    clipped = brightest in CAMERA_LIMITS or 20 <= count < image.size / 2
    return count / image.size if clipped else 0.0


def check_images(listing: pd.DataFrame) -> pd.DataFrame:
    """A row for each image, with its problem or its measures."""
    listing = listing[listing["channel"] != OUTLINES]
    rows: list[dict[str, object]] = []
    for row in listing.itertuples():
        try:
            planes = read_planes(image_ref(row))
        except BadImageError as error:
            rows.append({"problem": str(error)})
            continue
        image = projected(planes)
        measures = {"all_zero": not image.any(), "focus": focus(image), "saturated": saturated_share(image)}
        rows.append({"problem": "", "height": image.shape[0], "width": image.shape[1]} | measures)
    columns = ["problem", "height", "width", "all_zero", "focus", "saturated"]
    return listing[[*FIELD, "channel", "z"]].join(pd.DataFrame(rows, listing.index, columns))
