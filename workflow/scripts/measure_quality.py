from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import read_results, write_result
from topoplate.stores import by_plate
from topoplate.truth.quality import quality_table

with job_log(snakemake.log[0]):
    places, _ = read_used_fields(snakemake.input.fields)
    table = quality_table(places, read_results(snakemake.input.checks), by_plate(snakemake.input.truths))
    write_result(table, snakemake.output.table, snakemake.params.simulated)
