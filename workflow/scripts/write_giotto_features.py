from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.topology.feature_files import metadata_of
from topoplate.topology.giotto import write_giotto_features

with job_log(snakemake.log[0]):
    metadata = metadata_of(*read_used_fields(snakemake.input.fields), snakemake.params.simulated)
    write_giotto_features(snakemake.input.indexed, snakemake.input.vectors, metadata, snakemake.output.features)
