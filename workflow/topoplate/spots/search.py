"""One job's images: their objects, label images and nuclei, as they pass from job to job."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile

from topoplate.files import replacing
from topoplate.plates.images import BadImageError, listed_image
from topoplate.plates.pixels import Labels
from topoplate.results import Exclusions
from topoplate.settings import Config, unless_auto
from topoplate.spots.detection import Detector, Response, label_objects, respond
from topoplate.spots.image_list import Picture
from topoplate.spots.nuclei import owners
from topoplate.spots.objects import measure_objects
from topoplate.truth.diameter import estimate_diameter

ABOUT = ("image", "path", "label", "batch", "plate", "well", "group")


def detector_of(settings: Config) -> Detector:
    return Detector(**{field.name: settings[field.name] for field in fields(Detector)})


def companion(picture: Picture, role: str, shape: tuple[int, ...]) -> np.ndarray | None:
    refs = picture["nuclei" if role == "nuclei" else "exclude"]
    try:
        if refs and (image := listed_image(refs)).shape != shape:
            raise BadImageError("it differs in size")
    except BadImageError as error:
        raise BadImageError(f"its {role} image, {refs[0].path}, cannot be used: {error}") from None
    return image if refs else None


def detect(picture: Picture, settings: Config) -> tuple[Response, Labels]:
    pixels, detector = listed_image(picture["spots"]), detector_of(settings)
    mask = companion(picture, "exclude", pixels.shape)
    response = respond(pixels, detector, None if mask is None else mask > 0, picture["label"] == settings.get("noise"))
    return response, label_objects(response, detector)


def usual_diameter(pictures: Sequence[Picture]) -> float | None:
    stains, stained = [], [picture["nuclei"] for picture in pictures if picture["nuclei"]]
    for refs in stained[:: 1 + len(stained) // 8]:
        with suppress(BadImageError):
            stains.append(listed_image(refs))
    return estimate_diameter(stains)


def search(pictures: Sequence[Picture], settings: Config, masks: Path, excluded: Exclusions) -> dict[str, pd.DataFrame]:
    images, objects, nuclei = [], [], []
    diameter = unless_auto(settings["nucleus_diameter_px"]) or usual_diameter(pictures)
    for picture in pictures:
        try:
            response, labels = detect(picture, settings)
            stain = companion(picture, "nuclei", labels.shape)
        except BadImageError as error:
            excluded.append((picture["path"], str(error)))
            continue
        found, row = measure_objects(labels, response), {key: value for key, value in picture.items() if key in ABOUT}
        if stain is not None:
            found, own = owners(found, stain, diameter)
            nuclei.append(own.assign(image=picture["image"]))
            row["nuclei"] = len(own)
        images.append(
            row | {"kurtosis": response.kurtosis, "z": response.z(settings["recall"]), "flags": response.flag}
        )
        objects.append(found.assign(image=picture["image"]))
        with replacing(masks / f"{picture['image']}.tif") as draft:
            kind = np.uint16 if len(found) < 2**16 else np.uint32
            tifffile.imwrite(draft, labels.astype(kind), compression="zlib", compressionargs={"level": 1})
    nothing = [pd.DataFrame({"image": pd.Series(dtype=str)})]
    return {
        "images": pd.DataFrame(images, columns=None if images else ABOUT),
        "objects": pd.concat(objects or nothing, ignore_index=True),
        "nuclei": pd.concat(nuclei or nothing, ignore_index=True),
    }


def read_found(paths: Iterable[str]) -> pd.DataFrame:
    """Concatenate one of the tables of `search` over all jobs."""
    tables = [pd.read_parquet(path) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def find_mask_paths(image_table_paths: Iterable[str]) -> dict[str, Path]:
    """Return each image's label image by its name. `search` writes them beside its job's table of images."""
    return {
        name: Path(path).with_name(f"{name}.tif")
        for path in image_table_paths
        for name in pd.read_parquet(path)["image"]
    }


def export_masks(image_table_paths: Iterable[str], output_directory: Path) -> None:
    for mask_path in find_mask_paths(image_table_paths).values():
        with replacing(output_directory / mask_path.name) as temporary_path:
            shutil.copyfile(mask_path, temporary_path)
