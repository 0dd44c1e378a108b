"""Public data sets. The project lists their files; the files themselves are fetched."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from topoplate.errors import UserError
from topoplate.files import compute_sha256
from topoplate.locations import ROOT
from topoplate.plates.channels import NUCLEI, OUTLINES
from topoplate.plates.sources.folder import list_files
from topoplate.plates.sources.listing import Listing, as_images
from topoplate.tables.columns import read_table

BBBC021_LABELS = ["moa", "compound", "concentration"]
BLUE = 2


def file_list(name: str) -> Path:
    return ROOT / "resources" / "public" / f"{name}.tsv"


def public_files(name: str) -> pd.DataFrame:
    return read_table(file_list(name), ["path", "sha256", "source"]).reset_index(drop=True)


def by_name(paths: pd.Series, folder: Path) -> Listing:
    files = [folder / path for path in paths]
    parents = sorted({file.parent for file in files})
    return list_files(folder, [(parent, [file.name for file in files if file.parent == parent]) for parent in parents])


def list_public(name: str, folder: Path) -> Listing:
    """The images as they will lie in a folder. Labels that come with the download are blank until it is there."""
    files = public_files(name)
    if name == "jump":
        listing = by_name(files["path"], folder)
        compounds = files["source"].str.extract(r"example_images/([^/]+)/")[0].fillna("")
        compound_of = dict(zip((str(folder / path) for path in files["path"]), compounds, strict=True))
        listing.columns = pd.DataFrame({"cell_type": "U2OS", "compound": listing.images["path"].map(compound_of)})
        return listing
    if name == "bbbc039":
        listing = by_name(files["path"], folder)
        is_mask = listing.images["path"].str.endswith(".png")
        listing.images = listing.images.assign(plate=name, name=is_mask.map({True: OUTLINES, False: NUCLEI}))
        return listing
    files = files[files["well"] != ""]
    images = as_images(files.assign(path=[str(folder / path) for path in files["path"]], name=NUCLEI, plane_index=BLUE))
    return Listing(images, "Sample sheet", pd.DataFrame("", images.index, BBBC021_LABELS))


def derive_sheet(name: str, folder: Path) -> pd.DataFrame:
    """The sample sheet of a fetched data set."""
    listing = list_public(name, folder)
    images = listing.images.rename(columns={"name": "channel", "plane_index": "index"}).astype({"index": "Int64"})
    sheet = images[["path", "plate", "well", "field", "channel", "index"]]
    sheet = sheet.assign(path=[Path(path).relative_to(folder).as_posix() for path in sheet["path"]])
    if name == "bbbc021":
        labels = read_table(folder / "bbbc021v1_labels.csv", ["plate", "well", *BBBC021_LABELS])
        return sheet.merge(labels[["plate", "well", *BBBC021_LABELS]].drop_duplicates(), "left", validate="many_to_one")
    return sheet if listing.columns is None else sheet.join(listing.columns)


def fetch_files(files: pd.DataFrame, folder: Path, origin: str, local_copy: Path | None) -> None:
    """Copy each file from the local copy if it is there, else download it. Either way its checksum must match."""
    import pooch  # not in the launcher, which only lists the files
    import requests

    for file in files.itertuples():
        local = local_copy / file.path if local_copy and (local_copy / file.path).is_file() else None
        source = str(local or f"{origin.rstrip('/')}/{quote(file.source)}")
        copy = (lambda source, target, _: shutil.copyfile(source, target)) if local else None
        target = folder / file.path
        if target.exists():  # pooch would overwrite a file that differs
            if compute_sha256(target) == file.sha256:
                continue
            raise UserError(f"{target} differs from the published file, and may hold your work. Move or rename it.")
        try:
            pooch.retrieve(source, f"sha256:{file.sha256}", target.name, target.parent, downloader=copy)
        except requests.RequestException as error:
            raise UserError(
                f"{source} could not be downloaded ({type(error).__name__}). Try again, or set public.local_copy."
            ) from None
        except ValueError:
            raise UserError(f"{source} is not the published file: its checksum differs.") from None
