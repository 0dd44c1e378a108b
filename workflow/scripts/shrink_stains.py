from topoplate.jobs import job_log
from topoplate.plates.fields import each_sound, read_fields
from topoplate.plates.thumbnails import thumbnail
from topoplate.stores import write_store

with job_log(snakemake.log[0]):
    write_store(snakemake.output.thumbnails, each_sound(read_fields(snakemake.params.fields), thumbnail))
