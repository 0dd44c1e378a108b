from topoplate.jobs import job_log
from topoplate.plates.fields import each_sound, read_fields
from topoplate.stores import write_store
from topoplate.truth.calibration import Calibration
from topoplate.truth.nuclei_records import nuclei_record
from topoplate.truth.rules import TruthRule

with job_log(snakemake.log[0]):
    calibration, rule = Calibration.load(snakemake.input.calibration), TruthRule(**snakemake.params.rule)
    fields = read_fields(snakemake.params.fields)
    write_store(snakemake.output.truth, each_sound(fields, lambda field: nuclei_record(field, calibration, rule)))
