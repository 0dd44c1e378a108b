from topoplate.classification.study_models import StudyModel
from topoplate.jobs import job_log
from topoplate.results import write_exclusions
from topoplate.spectra.preparation import prepare

with job_log(snakemake.log[0]):
    settings, axis = snakemake.params.settings, None
    if "model" in settings:
        model = StudyModel.read(settings["model"], "spectra")
        settings, axis = settings | model.settings | {"augment": False}, model.examples["axis"]
    spectra, excluded = prepare(settings, snakemake.params.seed, axis)
    (spectra.with_diagrams() if snakemake.params.diagrams else spectra).write(snakemake.output.spectra)
    write_exclusions(excluded, snakemake.output.excluded)
