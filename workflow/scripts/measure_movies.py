from topoplate.classification.study_models import StudyModel
from topoplate.jobs import job_log
from topoplate.phases.tracked import check_scale, resting_diameter
from topoplate.results import write_json

with job_log(snakemake.log[0]):
    diameter = resting_diameter([movie for part in snakemake.params.parts for movie in part["movies"]])
    if snakemake.params.model:
        check_scale(diameter, StudyModel.read(snakemake.params.model, "phases").settings["diameter"])
    write_json(diameter, snakemake.output.diameter)
