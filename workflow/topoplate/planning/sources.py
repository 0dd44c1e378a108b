"""Where a run's images come from: the user's plates, a public data set, or the simulation."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from topoplate.errors import UserError
from topoplate.plates.channels import OUTLINES
from topoplate.plates.public import list_public
from topoplate.plates.sources.folder import list_files, list_folder
from topoplate.plates.sources.listing import Listing
from topoplate.plates.sources.names import EXTENSION
from topoplate.plates.sources.sheet import list_sheet
from topoplate.settings import Config
from topoplate.simulate.design import PIXEL_SIZE_UM, Design


@dataclass(frozen=True)
class Source:
    kind: str  # own, public or simulated
    folder: Path  # of the images, or of what a rule will write

    @classmethod
    def of(cls, config: Config) -> "Source":
        results = Path(config["results"]).absolute()
        if "images" in config["plates"]:
            return cls("own", Path(config["plates"]["images"]).absolute())
        if "public" in config:
            return cls("public", results / "data")
        if "simulate" in config:
            return cls("simulated", results / "simulated")
        raise UserError("config: nothing says where the images are. Add  plates: {images: FOLDER}")

    def receipt(self, plate: str) -> str | None:
        """The file, below the results, that a rule writes once it has supplied a plate's images."""
        return {"public": "data/samples.csv", "simulated": f"simulated/plate_maps/{plate}.csv"}.get(self.kind)


def list_simulated(design: Design, folder: Path) -> Listing:
    plates = design.plate_names()
    listing = list_files(folder, [(folder / "plates" / plate, design.file_names(plate)) for plate in plates])
    outlines = listing.images[listing.images["field"] == 1].drop_duplicates(["plate", "well"])
    paths = [str(folder / "outlines" / row.plate / f"{row.well}_f1.tif") for row in outlines.itertuples()]
    images = pd.concat([listing.images, outlines.assign(path=paths, name=OUTLINES)], ignore_index=True)
    listing.images = images.assign(pixel_size_um=PIXEL_SIZE_UM)
    layouts = {plate: design.layout(plate) for plate in plates}
    listing.columns = pd.DataFrame(
        [layouts[plate][well] for plate, well in zip(images["plate"], images["well"], strict=True)]
    )
    return listing


def list_own(images: Path, results: Path, pattern: str | None) -> Listing:
    if not images.exists():
        raise UserError(f"config: plates.images is {images}, and there is no such folder or file.")
    if results.resolve().is_relative_to(images.resolve()):
        raise UserError(f"config: results ({results}) lies among the raw images in {images}. Choose a folder outside.")
    if images.is_dir():
        return list_folder(images.resolve(), pattern)
    if EXTENSION.search(images.name) or images.suffix.lower() in (".xml", ".htd", ".mlf"):
        raise UserError(f"config: plates.images is the single file {images.name}. Give its folder instead.")
    return list_sheet(images)


def list_images(config: Config) -> Listing:
    source = Source.of(config)
    if source.kind == "simulated":
        return list_simulated(Design(**config["simulate"], seed=config["seed"]), source.folder)
    if source.kind == "public":
        return list_public(config["public"]["name"], source.folder)
    return list_own(source.folder, Path(config["results"]), config["plates"].get("pattern"))
