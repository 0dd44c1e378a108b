from topoplate.jobs import job_log
from topoplate.stores import read_store, write_store
from topoplate.topology.filtrations import field_diagrams

with job_log(snakemake.log[0]):
    records = (record for path in snakemake.input.nuclei for record in read_store(path))
    write_store(snakemake.output.diagrams, map(field_diagrams, records))
