from pathlib import Path

from topoplate.classification.outcomes import read_outcomes
from topoplate.jobs import job_log
from topoplate.phases.benchmark import result_tables, trial_of
from topoplate.phases.examples import Examples
from topoplate.phases.model import learn_model
from topoplate.results import write_result

with job_log(snakemake.log[0]):
    settings, simulated = snakemake.params.settings, snakemake.params.simulated
    examples, outcomes = Examples.read(snakemake.input.examples), read_outcomes(snakemake.input.outcomes)
    trial = trial_of(examples.rows, settings, snakemake.params.seed)
    for name, table in result_tables(trial, outcomes, examples.rows, settings).items():
        write_result(table, snakemake.output[name], simulated)
    learn_model(trial, outcomes, examples, settings, simulated).save(Path(snakemake.output.card).parent)
