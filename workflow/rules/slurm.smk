# Cases in which Snakemake's Slurm plugin (2.8) would wait for ever.

import os
import re
from collections import Counter


def notice_every_ending(plugin):
    """It overlooks jobs that were preempted or have left the queue, and asks sacct even where there is no accounting."""
    query, check = plugin.query_job_status, plugin.Executor.check_active_jobs
    awaited, misses = {}, Counter()
    for name in [name for name in os.environ if name.startswith("SQUEUE_")]:  # a user's own filters would hide jobs
        del os.environ[name]

    async def settled(_, logger):
        states, seconds = await query(f"{plugin.query_job_status_squeue(awaited['run'])} --all", logger)
        if states is not None:
            misses.update(set(awaited["jobs"]) - set(states))
            gone = {job: "UNKNOWN" for job in awaited["jobs"] if misses[job] > 1}  # Snakemake then goes by their output
            states = gone | {job: "FAILED" if state == "PREEMPTED" else state for job, state in states.items()}
        return states, seconds

    def check_awaited(executor, jobs):
        if jobs:  # the first look may come before the executor has its id, and an error there would end all looking
            awaited.update(run=executor.run_uuid, jobs=[job.external_jobid for job in jobs])
        # It adds 10 s after each idle look, up to three minutes, in which a cluster may forget how a job ended.
        pause = executor.workflow.executor_settings.init_seconds_before_status_checks
        executor.next_seconds_between_status_checks = pause - 10
        return check(executor, jobs)

    plugin.query_job_status, plugin.Executor.check_active_jobs = settled, check_awaited


def keep_groups_within(plugin, minutes):
    """Snakemake adds up a group's times, and Slurm never starts a job that asks for more than its partition allows."""
    command = plugin.get_submit_command

    def limited(job, *arguments, **options):
        call = command(job, *arguments, **options)
        too_long = job.is_group() and job.resources.runtime > minutes
        return re.sub(r" -t \d+", f" -t {minutes}", call, count=1) if too_long else call

    plugin.get_submit_command = limited


if ON_SLURM and workflow.is_main_process:
    import snakemake_executor_plugin_slurm

    notice_every_ending(snakemake_executor_plugin_slurm)
    keep_groups_within(snakemake_executor_plugin_slurm, THIS_RUN.site.usual.minutes)
