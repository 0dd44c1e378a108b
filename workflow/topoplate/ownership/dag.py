"""Connects the results directory to Snakemake's DAG. This is the only module that knows how a job is represented.

Snakemake has no hook between building the DAG and deleting a job's old outputs, and `onstart` is skipped when no job
runs. So `ResultsGuard.install` wraps a few of its methods. tests/test_results_directory.py covers each of them.
"""

import atexit
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.exceptions import InputFunctionException, MissingRuleException, WorkflowError
from snakemake.settings.enums import RerunTrigger

from topoplate.config import list_input_paths
from topoplate.errors import UserError, exit_on_user_error
from topoplate.files import compute_sha256
from topoplate.locations import WORKFLOW
from topoplate.ownership.directory import JobFiles, ResultsDirectory
from topoplate.planning.run import Run

# By rule name, a function from a job's wildcards to the paths that it writes without declaring them to Snakemake.
UndeclaredOutputs = Mapping[str, Callable[[Any], Iterable[str]]]


@cache
def _hash_external_file(path: str) -> str | None:
    return compute_sha256(path) if Path(path).is_file() else None


class JobDescriber:
    """Describes any job that the current config could run, whether or not the run's targets need it."""

    def __init__(self, dag: Any, results_directory: Path, undeclared_outputs: UndeclaredOutputs) -> None:
        self._dag = dag
        self._results_directory = results_directory
        self._undeclared_outputs = undeclared_outputs
        self._producers = {str(path): job for job in dag.jobs for path in job.output}
        self._descriptions: dict[str, JobFiles] = {}

    async def describe_dag(self) -> dict[Any, JobFiles]:
        return {job: await self._describe_job(job) for job in self._dag.jobs if job.output}

    async def describe_targets(self, targets: Iterable[str]) -> dict[str, JobFiles | None]:
        """A target that the current config has no way to make gets None."""
        descriptions: dict[str, JobFiles | None] = {}
        for target in targets:
            try:
                job = await self._find_producer(f"{self._results_directory}/{target}")
                descriptions[target] = job and await self._describe_job(job)
            except (InputFunctionException, WorkflowError, SystemExit):  # an input function exits on a UserError
                descriptions[target] = None
        return descriptions

    async def _describe_job(self, job: Any) -> JobFiles:
        key = str(job.output[0])
        if key not in self._descriptions:
            self._descriptions[key] = await self._build_description(job)
        return self._descriptions[key]

    async def _find_producer(self, path: str) -> Any:
        if path not in self._producers:
            try:
                self._producers[path] = (await self._dag.file2jobs(path))[0]
            except MissingRuleException:
                self._producers[path] = None
        return self._producers[path]

    async def _build_description(self, job: Any) -> JobFiles:
        inputs, upstream_jobs, external_hashes, template_hashes = [], [], [], []
        for path in job.input:
            if producer := await self._find_producer(str(path)):
                inputs.append(self._make_relative(path))
                if not path.is_ancient:
                    upstream_jobs.append(await self._describe_job(producer))
            elif Path(path).is_relative_to(WORKFLOW):
                template_hashes.append(_hash_external_file(str(path)))
            else:
                external_hashes.append(_hash_external_file(str(path)))
        declared_outputs = tuple(map(self._make_relative, job.output))
        list_undeclared = self._undeclared_outputs.get(job.rule.name, lambda wildcards: ())
        settings = dict(job.params.items())
        code = [settings.pop("code"), settings.pop("version", None), template_hashes]
        upstream_inputs = [upstream.input_signature for upstream in upstream_jobs]
        upstream_models = {upstream.target for upstream in upstream_jobs if upstream.writes_model}
        return JobFiles(
            declared_outputs=declared_outputs,
            undeclared_outputs=(*map(self._make_relative, job.log), *list_undeclared(job.wildcards)),
            inputs=tuple(inputs),
            input_signature=self._hash_content([declared_outputs, settings, external_hashes, upstream_inputs]),
            code_signature=self._hash_content([code, [upstream.code_signature for upstream in upstream_jobs]]),
            upstream_models=frozenset(upstream_models.union(*(upstream.upstream_models for upstream in upstream_jobs))),
        )

    def _make_relative(self, path: str) -> str:
        return os.path.relpath(path, self._results_directory)

    def _hash_content(self, content: Any) -> str:
        """Paths below the results directory are hashed without it, so that the directory can be renamed."""
        text = json.dumps(content, sort_keys=True, default=repr)
        quoted_directory = json.dumps(str(self._results_directory))
        text = text.replace(f'"results": {quoted_directory}', "")
        text = text.replace(f"{quoted_directory[:-1]}/work/", '"work/')
        return hashlib.sha256(text.encode()).hexdigest()[:32]


class ResultsGuard:
    def __init__(
        self, workflow: Any, run: Run, undeclared_outputs: UndeclaredOutputs, check_software: Callable[[set[str]], None]
    ) -> None:
        """`check_software` takes the names of the rules to run, and raises a UserError before anything is moved."""
        self.workflow = workflow
        self.run = run
        self.undeclared_outputs = undeclared_outputs
        self.check_software = check_software
        self.directory = ResultsDirectory(run.config, run.fingerprint)

    def install(self) -> None:
        build_dag = self.workflow._build_dag

        def build_and_guard_dag() -> None:
            _fix_ancient_inputs(self.workflow.dag)
            build_dag()
            self.workflow.dag.clean = _refuse_deletion
            if self.workflow.executor_plugin is not None:  # a run or a dry run, and not --report or the like
                lock = self.workflow.persistence.lock
                self.workflow.persistence.lock = lambda: self._prepare_with_lock(lock)

        self.workflow._build_dag = build_and_guard_dag

    @contextmanager
    def _prepare_with_lock(self, lock: Callable[[], Any]) -> Iterator[None]:
        describer = JobDescriber(self.workflow.dag, self.directory.path, self.undeclared_outputs)
        descriptions = self.workflow.async_run(describer.describe_dag())
        self._force_outdated_jobs(descriptions)  # first, since the lock covers the files of the jobs that will run
        with lock():
            jobs_to_run = {job: files for job, files in descriptions.items() if self.workflow.dag.needrun(job)}
            if self.workflow.touch:
                self._prepare_touch(jobs_to_run)
            else:
                dag_targets = {description.target for description in descriptions.values()}
                other_targets = set(self.directory.list_result_targets()) - dag_targets
                other_jobs = self.workflow.async_run(describer.describe_targets(other_targets))
                with exit_on_user_error():
                    self._prepare_run(jobs_to_run, other_jobs)
            yield

    def _force_outdated_jobs(self, descriptions: Mapping[Any, JobFiles]) -> None:
        """Snakemake's metadata is in the working directory, and may be absent or describe other files."""
        dag = self.workflow.dag
        compares_params = RerunTrigger.PARAMS in self.workflow.rerun_triggers
        forced_outputs = [
            job.output[0]
            for job, description in descriptions.items()
            if not dag.needrun(job)
            and (compares_params or description.target not in self.directory.records)
            and self.directory.must_run(description)
        ]
        if forced_outputs:
            dag.forcefiles.update(forced_outputs)
            self.workflow.async_run(dag.update_needrun())

    def _prepare_run(self, jobs_to_run: Mapping[Any, JobFiles], other_jobs: Mapping[str, JobFiles | None]) -> None:
        directory = self.directory
        # The main process writes the plan itself, and records it like a job.
        plan_files = JobFiles(tuple(os.path.relpath(path, directory.path) for path in self.run.list_saved_files()))
        writers = [*jobs_to_run.values(), plan_files] if jobs_to_run else []
        changes = directory.plan_changes(writers, other_jobs)
        directory.check_input_directories(writers, list_input_paths(self.run.config))
        directory.check_inputs(changes, self.run.list_input_files())
        directory.check_conflicts(changes)
        if self.workflow.dryrun:
            return

        if jobs_to_run:
            self.check_software({job.rule.name for job in jobs_to_run})
        self.workflow.iocache.deactivate()  # it would report the moved files as present
        if notices := directory.apply_changes(changes):
            atexit.register(print, *notices, sep="\n", file=sys.stderr)  # as the run's last lines
        if jobs_to_run:
            directory.record_start(plan_files)
            self.run.write()
            directory.record_end(plan_files)
        self._record_jobs(jobs_to_run, on_start=directory.record_start, on_end=directory.record_end)

    def _prepare_touch(self, jobs_to_run: Mapping[Any, JobFiles]) -> None:
        paths = {job.target: self.directory.list_touchable_paths(job) for job in jobs_to_run.values()}
        self._record_jobs(
            jobs_to_run,
            on_start=lambda job: None,
            on_end=lambda job: self.directory.record_touch(job, paths[job.target]),
        )

    def _record_jobs(
        self,
        descriptions: Mapping[Any, JobFiles],
        on_start: Callable[[JobFiles], None],
        on_end: Callable[[JobFiles], None],
    ) -> None:
        """Snakemake calls `finished` after a job's failure too, before it removes the job's declared outputs."""
        persistence = self.workflow.persistence
        mark_started, mark_finished = persistence.started, persistence.finished

        def record_started(job: Any, external_jobid: str | None = None) -> None:
            if job in descriptions:
                on_start(descriptions[job])
            mark_started(job, external_jobid)

        async def record_finished(job: Any) -> None:
            if job in descriptions:
                on_end(descriptions[job])
            await mark_finished(job)

        persistence.started, persistence.finished = record_started, record_finished


def _drop_ancient_edges(files_by_consumer: Mapping[Any, Iterable[Any]]) -> dict[Any, Iterable[Any]]:
    return {job: files for job, files in files_by_consumer.items() if not all(file.is_ancient for file in files)}


def _fix_ancient_inputs(dag: Any) -> None:
    """Fix Snakemake 9.27, which ignores changed params, and even --force, downstream of an ancient() input's job.

    `update_needrun` does not evaluate the jobs downstream of one that must run, since it expects them to run too. An
    ancient input does not make them run, so for that search it must not count as an edge.
    """
    update_needrun, search = dag.update_needrun, dag.bfs

    async def update_with_all_reasons(**options: Any) -> None:
        edges = {job: _drop_ancient_edges(dag.depending[job]) for job in dag.jobs}
        dag.bfs = lambda direction, *jobs: search(edges if direction is dag.depending else direction, *jobs)
        try:
            await update_needrun(**options)
        finally:
            dag.bfs = search

    dag.update_needrun = update_with_all_reasons


async def _refuse_deletion(only_temp: bool = False, dryrun: bool = False) -> None:
    """Replaces `DAG.clean`. No output is marked temp(), so --delete-temp-output has nothing to delete."""
    if not only_temp:
        with exit_on_user_error():
            raise UserError(
                "--delete-all-output would also delete trained models and files that you edited. "
                "Use --forceall to compute everything again, or delete the results directory yourself."
            )
