from topoplate.classification.outcomes import write_outcomes
from topoplate.jobs import job_log
from topoplate.spectra.benchmark import training_spectra, trial_of
from topoplate.spectra.classifiers import tried_classifiers
from topoplate.spectra.collection import Spectra
from topoplate.spectra.feature_sets import feature_set

with job_log(snakemake.log[0]):
    name, settings = snakemake.wildcards.features, snakemake.params.settings
    known = training_spectra(Spectra.read(snakemake.input.spectra), settings)
    trial = trial_of(known, settings["folds"], snakemake.params.seed)
    write_outcomes(snakemake.output.outcomes, trial.run(name, feature_set(name, known), tried_classifiers(settings)))
