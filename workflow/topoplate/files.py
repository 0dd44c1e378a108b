"""Files on a bad day: written whole or not at all, and read with patience."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

WAITS = (0.1, 1, 5, 20)  # seconds


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Write to the path that this yields. It takes the real name only once it is whole and on the disk."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".unfinished.{path.name}")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())  # a network file system may tell of a full disk only now
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(text: str, path: str | Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def compute_sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def expand_home(path: str) -> str:
    """Expand a leading `~` or `~user`. A name such as `~draft.csv`, which names no user, stays as it is."""
    return os.path.expanduser(path)  # noqa: PTH111 (Path.expanduser raises on such a name)


def patiently[Result](read: Callable[[], Result]) -> Result:
    """A network file system fails now and then. An error that lasts is raised, and is never the file's fault."""
    for wait in WAITS:
        try:
            return read()
        except OSError as error:
            if not error.errno:
                raise
            print(f"{error}; trying again in {wait} s")
            time.sleep(wait)
    return read()
