from pathlib import Path

from topoplate.classification.calls import call_fields, call_wells
from topoplate.jobs import job_log
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.places import FIELD
from topoplate.results import read_result, write_result
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    fields = read_result(snakemake.input.by_field).set_index(FIELD)
    folder, diagrams = Path(snakemake.input.card).parent, by_plate(snakemake.input.diagrams)
    calls = call_fields(folder, diagrams, fields[fields["source"] == BRIGHTFIELD])
    write_result(calls, snakemake.output.fields, snakemake.params.simulated)
    write_result(call_wells(calls), snakemake.output.wells, snakemake.params.simulated)
