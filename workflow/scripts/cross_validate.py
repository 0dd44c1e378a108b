from topoplate.classification.classifiers import named
from topoplate.classification.outcomes import write_outcomes
from topoplate.classification.plates import PlateTrial
from topoplate.jobs import job_log

with job_log(snakemake.log[0]):
    name, path = snakemake.wildcards.features, snakemake.input.features
    plates = PlateTrial(path, snakemake.input.folds, snakemake.wildcards.source, snakemake.params.seed)
    classifiers = named(snakemake.params.classifiers)
    outcomes = plates.trial.run(name, plates.features(name, path), classifiers, snakemake.threads)
    write_outcomes(snakemake.output.outcomes, outcomes)
