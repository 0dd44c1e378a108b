"""The results directory's one rule: only a file that is exactly as topoplate wrote it is replaced, moved or removed."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from topoplate.errors import UserError, counted, listed
from topoplate.locations import ARCHIVE_DIRECTORY
from topoplate.ownership.migration import ORIGIN_FILE, build_migrated_record, compute_run_signature
from topoplate.ownership.records import (
    RECORD_DIRECTORY,
    FileState,
    Fingerprint,
    JobRecord,
    get_file_state,
    is_disposable,
    is_internal,
    is_model_file,
    read_records,
    take_fingerprint,
    write_record,
)
from topoplate.results import read_json, write_json
from topoplate.settings import Config

MAX_LISTED_CONFLICTS = 20


@dataclass(frozen=True)
class JobFiles:
    """A job of the workflow. Its paths are relative to the results directory."""

    declared_outputs: tuple[str, ...]
    undeclared_outputs: tuple[str, ...] = ()  # its log, and any files that Snakemake does not track
    inputs: tuple[str, ...] = ()  # those that other jobs write
    input_signature: str = ""  # a hash of its settings and raw inputs, and of those of every upstream job
    code_signature: str = ""  # the same for its code
    upstream_models: frozenset[str] = frozenset()  # the targets of the upstream jobs that train a model

    @property
    def target(self) -> str:
        return self.declared_outputs[0]

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.declared_outputs + self.undeclared_outputs

    @property
    def writes_model(self) -> bool:
        return any(map(is_model_file, self.declared_outputs))


@dataclass
class Changes:
    """What a run does to existing files before its first job."""

    outdated_targets: set[str] = field(default_factory=set)
    to_archive: set[str] = field(default_factory=set)
    to_delete: set[str] = field(default_factory=set)
    to_overwrite: set[str] = field(default_factory=set)  # left for their job, which may resume from one of them
    edited: set[str] = field(default_factory=set)  # outdated, but left in place
    conflicts: dict[str, str] = field(default_factory=dict)  # each path with the reason that it stops the run


class ResultsDirectory:
    def __init__(self, config: Config, input_fingerprint: str) -> None:
        self.path = Path(config["results"])
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise UserError(
                f"config: results is {self.path}, which is a file, or a link to a directory that is missing."
            )
        self.records = read_records(self.path)
        self._config = config
        self._config_path = self.path / RECORD_DIRECTORY / "config.json"
        self._previous_config = read_json(self._config_path) if self._config_path.exists() else None
        self._run_signature = compute_run_signature(config, input_fingerprint)
        if self._previous_config is None and (self.path / ORIGIN_FILE).exists():
            self.records[ORIGIN_FILE], self._previous_config = build_migrated_record(self.path)

    def must_run(self, job: JobFiles) -> bool:
        """Whether the record requires the job, whatever Snakemake concludes from mtimes and from .snakemake."""
        record = self.records.get(job.target)
        unrecorded_paths = [path for path in job.declared_outputs if record is None or path not in record.files]
        if any(self._has_file(path) or not is_internal(path) for path in unrecorded_paths):
            return True
        if record is None:
            return False
        if (record.input_signature, record.code_signature) != (job.input_signature, job.code_signature):
            return True
        written_paths = (path for path, fingerprint in record.files.items() if fingerprint and fingerprint.size)
        return not all(is_internal(path) or self._has_file(path) for path in written_paths)

    def list_result_targets(self) -> list[str]:
        """Return the targets of the recorded jobs that wrote results. Only these are checked outside the run's DAG."""
        records = (record for record in self.records.values() if record.target != ORIGIN_FILE)
        return [record.target for record in records if not all(map(is_internal, record.files))]

    def plan_changes(self, jobs_to_run: Collection[JobFiles], other_jobs: Mapping[str, JobFiles | None]) -> Changes:
        """`other_jobs` has the recorded targets outside the run's DAG, each with the job that would now write it."""
        changes = Changes(self._find_outdated_targets(jobs_to_run, other_jobs))
        writers = {path: job.target for job in jobs_to_run for path in job.outputs}
        read_paths = {path for job in jobs_to_run for path in job.inputs}
        for record in self.records.values():
            for path, fingerprint in record.files.items():
                is_outdated = record.target in changes.outdated_targets or path in writers
                if not is_outdated and path not in read_paths:
                    continue
                state = get_file_state(self.path, path, fingerprint)
                if state is FileState.EDITED:
                    # A model's files are useless apart, so an edited one also stops the others from being archived.
                    if path in writers or path in read_paths or is_model_file(path):
                        changes.conflicts[path] = "was changed after topoplate wrote it"
                    else:
                        changes.edited.add(path)
                elif state is FileState.MISSING or not is_outdated:
                    continue
                elif state is FileState.UNVERIFIED or not is_disposable(path):
                    changes.to_archive.add(path)
                elif writers.get(path) == record.target:
                    changes.to_overwrite.add(path)
                else:
                    changes.to_delete.add(path)
        recorded_paths = {path for record in self.records.values() for path in record.files}
        for path in filter(self._has_file, writers.keys() - recorded_paths):
            changes.conflicts[path] = "is not in topoplate's record of the files that it wrote"
        return changes

    def _find_outdated_targets(
        self, jobs_to_run: Collection[JobFiles], other_jobs: Mapping[str, JobFiles | None]
    ) -> set[str]:
        targets_to_run = {job.target for job in jobs_to_run}
        outdated_targets = targets_to_run & self.records.keys()
        for target, job in other_jobs.items():
            if (
                job is None
                or job.input_signature != self.records[target].input_signature
                or job.upstream_models & targets_to_run  # training again can give other weights from the same inputs
            ):
                outdated_targets.add(target)
        if migrated := self.records.get(ORIGIN_FILE):
            model_paths = (path for job in jobs_to_run for path in job.declared_outputs if is_model_file(path))
            replaces_model = not migrated.files.keys().isdisjoint(model_paths)
            if replaces_model or migrated.input_signature != self._run_signature:
                outdated_targets.add(ORIGIN_FILE)
        return outdated_targets

    def check_inputs(self, changes: Changes, input_paths: Iterable[str]) -> None:
        """Refuse a run that reads a file which it also replaces, moves or removes, under whichever name."""
        affected_paths = changes.to_archive | changes.to_delete | changes.to_overwrite | changes.conflicts.keys()
        affected_by_inode = {_get_inode(self.path / path): path for path in affected_paths}
        affected_by_inode.pop(None, None)
        for input_path in input_paths if affected_by_inode else ():
            if path := affected_by_inode.get(_get_inode(input_path)):
                raise UserError(
                    f"{input_path} is an input of this run, but {self.path / path} is one of topoplate's outputs, "
                    "which this run would replace. Copy the input to a directory outside the results and name the "
                    "copy in the config, or choose another results directory."
                )

    def check_input_directories(self, jobs_to_run: Collection[JobFiles], configured_paths: Iterable[str]) -> None:
        """Refuse to write into an input directory below the results, where the next run would read the outputs."""
        results_directory = self.path.resolve()
        for configured_path in configured_paths:
            directory = Path(configured_path).resolve()
            if results_directory in directory.parents:
                prefix = f"{directory.relative_to(results_directory).as_posix()}/"
                if any(path.startswith(prefix) for job in jobs_to_run for path in job.outputs):
                    raise UserError(
                        f"{configured_path} is an input of this run, but the run also writes its outputs there. Copy "
                        "the input to a directory outside the results and name the copy in the config, or choose "
                        "another results directory."
                    )

    def check_conflicts(self, changes: Changes) -> None:
        if not changes.conflicts:
            return
        lines = [f"  {self.path / path} {reason}." for path, reason in sorted(changes.conflicts.items())]
        if len(lines) > MAX_LISTED_CONFLICTS:
            lines[MAX_LISTED_CONFLICTS:] = [f"  ... and {len(lines) - MAX_LISTED_CONFLICTS:,} more."]
        heading = f"This run would replace or read {counted(len(changes.conflicts), 'file')} that you added or edited:"
        advice = "Nothing was changed. Move or rename what is listed, or choose another results directory."
        if not self.records and any(map(is_internal, changes.conflicts)):
            advice += f" If these results are a copy, copy the hidden directory {RECORD_DIRECTORY} too."
        raise UserError("\n".join([heading, *lines, advice]))

    def apply_changes(self, changes: Changes) -> list[str]:
        """Archive and delete the outdated files. Returns the notices for the user."""
        if ORIGIN_FILE in self.records:
            write_record(self.path, self.records[ORIGIN_FILE])
        notices = self._archive_files(changes.to_archive) if changes.to_archive else []
        for path in changes.to_delete:
            (self.path / path).unlink()
        removed_paths = changes.to_archive | changes.to_delete
        for directory in sorted({parent for path in removed_paths for parent in Path(path).parents[:-1]}, reverse=True):
            with suppress(OSError):  # it is not empty
                (self.path / directory).rmdir()
        for record in self.records.values():
            is_outdated = record.target in changes.outdated_targets
            if is_outdated or not removed_paths.isdisjoint(record.files):
                record.files = {path: value for path, value in record.files.items() if self._has_file(path)}
                if is_outdated:
                    record.code_signature = ""
                write_record(self.path, record)
        write_json(self._config, self._config_path)
        if changes.edited:
            edited_paths = listed((self.path / path for path in sorted(changes.edited)), 3)
            notices.insert(
                0, f"These files are out of date, and were left in place since you edited them: {edited_paths}."
            )
        return notices

    def _archive_files(self, paths: Collection[str]) -> list[str]:
        timestamp = f"{datetime.now():%Y-%m-%d_%H%M%S}"
        names = (f"{ARCHIVE_DIRECTORY}/{timestamp}" + (f"_{index}" if index else "") for index in count())
        archive = self.path / next(name for name in names if not self._has_file(name))
        write_json(self._previous_config, archive / "config.json")
        for path in paths:
            (archive / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.path / path, archive / path)
        changed_keys = list(_list_changed_keys(self._previous_config or self._config, self._config))
        subject = "Results that were out of date, or that this run makes again,"
        if changed_keys:
            subject = f"Results from before the change to {listed(changed_keys, 4)}"
        notices = [f"{subject} are now in {archive}."]
        if ORIGIN_FILE in self.records and not self.records[ORIGIN_FILE].files.keys().isdisjoint(paths):
            notices.append(
                "They include files of topoplate 0.5.0, which cannot be checked for edits. "
                "Look for corrected masks and edited tables there before you delete that directory."
            )
        model_paths = [Path(path) for path in paths if is_model_file(path)]
        for directory in sorted({path.parent for path in model_paths}):
            is_classifier = all(path.stem == "classifier" for path in model_paths if path.parent == directory)
            kind = "classifier" if is_classifier else "model"
            notices.append(f"The earlier {kind} in {self.path / directory} was moved to {archive / directory}.")
        return notices

    def record_start(self, job: JobFiles) -> None:
        """Claim the job's paths, so that what it leaves is known to be topoplate's even if the run is killed."""
        self._save_record(JobRecord(job.target, job.input_signature, files=dict.fromkeys(job.outputs)))

    def record_end(self, job: JobFiles) -> None:
        files = self._take_fingerprints(job.outputs)
        # Snakemake waits for declared outputs. Another file may be written but not yet visible on NFS.
        end_time_ns = max((fingerprint.mtime_ns or 0 for fingerprint in files.values()), default=None)
        claims: dict[str, Fingerprint | None] = dict.fromkeys(job.undeclared_outputs, Fingerprint(None, end_time_ns))
        self._save_record(JobRecord(job.target, job.input_signature, job.code_signature, claims | files))

    def list_touchable_paths(self, job: JobFiles) -> list[str]:
        """Return the job's paths that hold no user's file. Call it before --touch changes their mtimes."""
        files = self.records.get(job.target, JobRecord(job.target)).files
        return [
            path
            for path in job.outputs
            if not self._has_file(path)
            or (path in files and get_file_state(self.path, path, files[path]) is FileState.UNCHANGED)
        ]

    def record_touch(self, job: JobFiles, touchable_paths: Iterable[str]) -> None:
        """For --touch, which also creates logs. The job becomes current only if all its outputs are recorded."""
        record = self.records.get(job.target, JobRecord(job.target))
        record.files |= self._take_fingerprints(touchable_paths)
        if record.files.keys() >= set(job.declared_outputs):
            record.input_signature, record.code_signature = job.input_signature, job.code_signature
        self._save_record(record)

    def _take_fingerprints(self, paths: Iterable[str]) -> dict[str, Fingerprint]:
        return {path: take_fingerprint(self.path, path) for path in paths if (self.path / path).is_file()}

    def _save_record(self, record: JobRecord) -> None:
        self.records[record.target] = record
        write_record(self.path, record)

    def _has_file(self, path: str) -> bool:
        return os.path.lexists(f"{self.path}/{path}")


def _get_inode(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib doubles the time for a large study)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _list_changed_keys(old_config: Config, new_config: Config) -> Iterator[str]:
    """Yield the keys, two levels deep, whose values differ."""
    for section in old_config | new_config:
        old_value, new_value = old_config.get(section), new_config.get(section)
        if isinstance(old_value, dict) and isinstance(new_value, dict):
            yield from (f"{section}.{key}" for key in old_value | new_value if old_value.get(key) != new_value.get(key))
        elif old_value != new_value and section != "results":
            yield section
