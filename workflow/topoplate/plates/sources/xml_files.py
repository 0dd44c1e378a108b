"""Instruments' XML, read as a stream and without regard to namespaces, which change with every version."""

from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree import ElementTree

from topoplate.errors import UserError

MOST_BYTES = 2**31  # a Harmony index of a 1536-well plate with 9 fields and 30 images of each is about 0.6 GB


def local(name: str) -> str:
    return name.rpartition("}")[2]


def within_limit(path: Path) -> Path:
    if (size := path.stat().st_size) > MOST_BYTES:
        raise UserError(f"{path} holds {size / 2**30:.1f} GB, and the limit for an XML file is 2 GB.")
    return path


def records(path: Path, tags: Collection[str]) -> Iterator[dict[str, str]]:
    """Each element with one of the tags, as its attributes and its children's text, with "tag" and "text"."""
    try:
        with within_limit(path).open("rb") as file:
            for _, element in ElementTree.iterparse(file):
                if (tag := local(element.tag)) in tags:
                    record = {local(key): value for key, value in element.attrib.items()}
                    record |= {local(child.tag): (child.text or "").strip() for child in element}
                    yield record | {"tag": tag, "text": (element.text or "").strip()}
                    element.clear()
    except ElementTree.ParseError as error:
        raise UserError(f"{path} is damaged ({error}). Copy it again, or move it away to go on without it.") from None
