from topoplate.jobs import job_log
from topoplate.plates.fields import read_fields
from topoplate.settings import unless_auto
from topoplate.truth.calibration import calibrate

with job_log(snakemake.log[0]):
    diameter = unless_auto(snakemake.params.diameter)
    calibration = calibrate(read_fields(snakemake.params.fields), snakemake.wildcards.role, diameter)
    calibration.save(snakemake.output.calibration)
