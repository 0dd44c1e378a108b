from topoplate.jobs import job_log
from topoplate.phases.examples import gather_examples
from topoplate.results import Exclusions, write_exclusions

with job_log(snakemake.log[0]):
    given, excluded = snakemake.params, Exclusions()
    gather_examples(given.settings, given.movies, snakemake.input.tracks, excluded).write(snakemake.output.examples)
    write_exclusions(excluded, snakemake.output.excluded)
