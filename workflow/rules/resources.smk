# What jobs ask for.

from topoplate.planning.costs import Size, job_needs, training_needs

SITE, GPUS = THIS_RUN.site, THIS_RUN.site.gpus
MOST_CORES = 16  # of one submission
MANY_FIELDS = plan and len(plan.fields) > 2000


def grouped(name):
    """Short jobs share a submission. Elsewhere a group would only muddle the dry run."""
    return name if ON_SLURM else None


def asking(estimate, gpus=0):
    """Each retry asks for as much again, up to what the partition allows."""
    partition = SITE.for_gpus if gpus else SITE.usual
    resources = {
        "mem_mb": lambda wildcards, attempt: int(min(attempt * estimate(wildcards).mem_mb, partition.mem_mb)),
        "runtime": lambda wildcards, attempt: int(min(attempt * estimate(wildcards).minutes, partition.minutes)),
        "gpu": gpus,
    }
    place = {"slurm_account": SITE.account, "slurm_partition": partition.name, "nodes": min(gpus, 1)}
    return resources | {name: value for name, value in place.items() if value}


def needs(job, fields=None, gpu=False):
    """From the job's measured costs, for as many fields as it works on: by default those that its wildcards name."""

    def estimate(wildcards):
        if not plan:
            return job_needs(job, 0, Size(0, 0))
        count = plan.field_count(wildcards.get("plate"), wildcards.get("chunk"), fields and fields(wildcards))
        return job_needs(job, count, plan.size, gpu and GPUS > 0)

    # Local jobs would all land on the first GPU, so each holds them all and they take turns.
    return asking(estimate, 0 if not gpu else min(GPUS, 1) if ON_SLURM else GPUS)


def study_needs(job, study):
    size = Size(len(plan.fields) if plan else 0, study.megapixels)
    return asking(lambda wildcards: job_needs(job, study.samples, size))


def needs_of_training():
    def estimate(wildcards):
        fields = int(plan.learning(wildcards.experiment).sum())
        return training_needs(plan.experiments[wildcards.experiment], fields, plan.size, GPUS)

    return asking(estimate, GPUS) | {"processes": max(1, GPUS)}


if ON_SLURM and workflow.is_main_process:
    # Grouped jobs run side by side as far as one node allows.
    workflow.register_resource("_cores", int(min(MOST_CORES, SITE.usual.cores, SITE.for_gpus.cores)))
    workflow.register_resource("mem_mb", int(min(SITE.usual.mem_mb, SITE.for_gpus.mem_mb, 10**7)))
elif GPUS and "gpu" not in workflow.global_resources:
    workflow.register_resource("gpu", GPUS)
