from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.fields import each_sound, read_fields
from topoplate.stores import open_store, write_store
from topoplate.truth.calibration import Calibration
from topoplate.truth.organelles import organelles_record
from topoplate.truth.rules import TruthRule

with job_log(snakemake.log[0]), open_store(snakemake.input.nuclei) as nuclei:
    calibrations = {Path(path).stem: Calibration.load(path) for path in snakemake.input.calibrations}
    rule = TruthRule(**snakemake.params.rule)
    records = each_sound(
        (field for field in read_fields(snakemake.params.fields) if field.key in nuclei),
        lambda field: organelles_record(field, nuclei[field.key]["labels"][:] > 0, calibrations, rule),
    )
    write_store(snakemake.output.truth, records)
