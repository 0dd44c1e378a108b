from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result, write_result

with job_log(snakemake.log[0]):
    planned = read_result(Path(snakemake.params.plan["folder"], "images.csv")).drop_duplicates(FIELD).set_index(FIELD)
    places, _ = read_used_fields(snakemake.input.fields)
    write_result(places.join(planned[["group", "split"]]), snakemake.output.table, snakemake.params.simulated)
