from topoplate.jobs import job_log
from topoplate.plates.channels import SOURCES
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result, write_parts, write_result
from topoplate.screening.tables import field_table, nuclei_tables, well_table
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    files, simulated = snakemake.input, snakemake.params.simulated
    sources = {source: by_plate(files.get(source, [])) for source in SOURCES}
    places, layout = read_used_fields(files.fields)
    flags = read_result(files.quality).set_index(FIELD)["flags"]
    learnt = read_result(snakemake.params.screen["listing"]).set_index(FIELD)["learnt"]
    fields = field_table(sources, places, flags, learnt)
    write_parts(nuclei_tables(sources, places), snakemake.output.nuclei, simulated)
    write_result(fields, snakemake.output.fields, simulated)
    write_result(well_table(fields, layout), snakemake.output.wells, simulated)
