from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.stores import by_plate
from topoplate.topology.giotto import write_giotto_index

with job_log(snakemake.log[0]):
    stores, used_fields = by_plate(snakemake.input.diagrams), read_used_fields(snakemake.input.fields)[0].index
    write_giotto_index(stores, used_fields, snakemake.params.grid_radius, snakemake.output.fields)
