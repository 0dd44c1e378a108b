from topoplate.jobs import job_log
from topoplate.plates.fields import read_fields
from topoplate.results import write_result
from topoplate.topology.timing import feature_times
from topoplate.truth.calibration import Calibration
from topoplate.truth.rules import TruthRule

with job_log(snakemake.log[0]):
    calibration, rule = Calibration.load(snakemake.input.calibration), TruthRule(**snakemake.params.rule)
    times = feature_times(read_fields(snakemake.params.fields), calibration, rule)
    write_result(times, snakemake.output.table, snakemake.params.simulated)
