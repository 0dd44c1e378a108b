from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.stores import by_plate
from topoplate.topology.feature_files import metadata_of, write_features

with job_log(snakemake.log[0]):
    metadata = metadata_of(*read_used_fields(snakemake.input.fields), snakemake.params.simulated)
    files = dict(zip(snakemake.params.names, snakemake.output.features, strict=True))
    stores = by_plate(snakemake.input.diagrams)
    write_features(stores, metadata, files, snakemake.params.grid_radius, processes=snakemake.threads)
