import pandas as pd

from topoplate.classification.comparisons import comparison_table
from topoplate.classification.outcomes import read_outcomes, time_table
from topoplate.classification.plates import PlateTrial
from topoplate.classification.scores import score_table
from topoplate.jobs import job_log
from topoplate.results import write_result

with job_log(snakemake.log[0]):
    files, seed, simulated = snakemake.input, snakemake.params.seed, snakemake.params.simulated
    outcomes = {source: read_outcomes(files[source]) for source in snakemake.params.sources}
    predictions = pd.concat(
        PlateTrial(features, files.folds, source, seed).predictions(outcomes[source])
        for source, features in zip(outcomes, files.features, strict=True)
    )
    write_result(predictions, snakemake.output.predictions, simulated)
    write_result(score_table(predictions, seed), snakemake.output.table, simulated)
    write_result(comparison_table(predictions, seed), snakemake.output.comparisons, simulated)
    times = pd.concat(time_table(own).assign(source=source) for source, own in outcomes.items())
    write_result(times, snakemake.output.times, simulated)
