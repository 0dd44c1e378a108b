"""The record of the files that each job wrote. All paths in it are relative to the results directory."""

import hashlib
import os
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from topoplate.errors import UserError
from topoplate.files import compute_sha256
from topoplate.results import read_json, write_json

FORMAT_VERSION = 1
RECORD_DIRECTORY = ".topoplate"


def is_internal(path: str) -> bool:
    """Whether the file is a log or an intermediate file, as opposed to a result."""
    return path.startswith(("work/", "logs/"))


def is_disposable(path: str) -> bool:
    """Whether an outdated copy of the file is deleted. Any other file is moved to superseded/."""
    return is_internal(path) or path.startswith("simulated/")


def is_model_file(path: str) -> bool:
    return path.startswith("models/")


class Fingerprint(NamedTuple):
    """Without a size, it says that the job ended at `mtime_ns` and that no file was visible at the path."""

    size: int | None
    mtime_ns: int | None = None
    sha256: str | None = None  # None for disposable files, which can total terabytes


class FileState(Enum):
    MISSING = auto()
    UNCHANGED = auto()
    UNVERIFIED = auto()  # recorded, but an edit cannot be ruled out, so the file may be moved but never deleted
    EDITED = auto()


@dataclass
class JobRecord:
    target: str  # the job's first output, which identifies the job
    input_signature: str = ""
    code_signature: str = ""  # blank while the job has to run: it is unfinished, or its files were archived
    files: dict[str, Fingerprint | None] = field(default_factory=dict)  # None: the job was started on this path


def take_fingerprint(results_directory: Path, path: str) -> Fingerprint:
    with (results_directory / path).open("rb") as file:  # opening makes NFS discard its cached size and mtime
        status = os.fstat(file.fileno())
    sha256 = None if is_disposable(path) else compute_sha256(results_directory / path)
    return Fingerprint(status.st_size, status.st_mtime_ns, sha256)


def get_file_state(results_directory: Path, path: str, recorded: Fingerprint | None) -> FileState:
    file = results_directory / path
    if not os.path.lexists(file):
        return FileState.MISSING
    if file.is_symlink() or not file.is_file():
        return FileState.EDITED
    status = file.stat()
    if recorded is None or recorded.size is None:
        if recorded and recorded.mtime_ns and status.st_ctime_ns > recorded.mtime_ns:
            return FileState.EDITED
        return FileState.UNCHANGED if is_disposable(path) else FileState.UNVERIFIED
    if status.st_size != recorded.size:
        return FileState.EDITED
    if recorded.sha256:
        return FileState.UNCHANGED if compute_sha256(file) == recorded.sha256 else FileState.EDITED
    return FileState.UNCHANGED if status.st_mtime_ns == recorded.mtime_ns else FileState.UNVERIFIED


def read_records(results_directory: Path) -> dict[str, JobRecord]:
    """Return the records by target."""
    records = map(_read_record, sorted((results_directory / RECORD_DIRECTORY).glob("jobs/[!.]*.json")))
    return {record.target: record for record in records}


def _read_record(path: Path) -> JobRecord:
    try:
        content = read_json(path)
        if content["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path.parents[2]} was written by a newer topoplate. Update topoplate to use it.")
        files = {name: values and Fingerprint(*values) for name, values in content["files"].items()}
        return JobRecord(content["target"], content["input_signature"], content["code_signature"], files)
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and the next run will name the files that it covered."
        ) from None


def write_record(results_directory: Path, record: JobRecord) -> None:
    """Each job has a separate file, so two runs with different targets can share a results directory."""
    file_name = hashlib.sha256(record.target.encode()).hexdigest()[:16]
    path = results_directory / RECORD_DIRECTORY / "jobs" / f"{file_name}.json"
    if record.files:
        write_json({"format_version": FORMAT_VERSION} | vars(record), path)
    else:
        path.unlink(missing_ok=True)
