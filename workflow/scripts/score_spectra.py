from pathlib import Path

from topoplate.classification.outcomes import read_outcomes
from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.spectra.benchmark import result_tables, training_spectra, trial_of
from topoplate.spectra.collection import Spectra
from topoplate.spectra.grading import learn_model

with job_log(snakemake.log[0]):
    settings, simulated = snakemake.params.settings, snakemake.params.simulated
    spectra, outcomes = Spectra.read(snakemake.input.spectra), read_outcomes(snakemake.input.outcomes)
    trial = trial_of(known := training_spectra(spectra, settings), settings["folds"], snakemake.params.seed)
    for name, table in result_tables(trial, outcomes, spectra, settings).items():
        write_result(table, snakemake.output[name], simulated)
    learn_model(trial, outcomes, known, settings, simulated).save(Path(snakemake.output.card).parent)
