from topoplate.classification.outcomes import write_outcomes
from topoplate.jobs import job_log
from topoplate.phases.benchmark import cross_validate, trial_of
from topoplate.phases.descriptors import describe
from topoplate.phases.examples import Examples

with job_log(snakemake.log[0]):
    name, settings = snakemake.wildcards.descriptor, snakemake.params.settings
    examples = Examples.read(snakemake.input.examples)
    trial = trial_of(examples.rows, settings, snakemake.params.seed)
    outcomes = cross_validate(trial, name, describe(examples.crops, name), settings, snakemake.threads)
    write_outcomes(snakemake.output.outcomes, outcomes)
