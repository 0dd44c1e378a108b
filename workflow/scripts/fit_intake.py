from dataclasses import asdict

from topoplate.jobs import job_log
from topoplate.results import write_json
from topoplate.segmentation.experiments import Task
from topoplate.segmentation.inputs import fit_intake
from topoplate.truth.calibration import Calibration

with job_log(snakemake.log[0]):
    calibrations = [Calibration.load(path) for path in snakemake.input.calibrations]
    write_json(asdict(fit_intake(Task(**snakemake.params.task), calibrations)), snakemake.output.intake)
