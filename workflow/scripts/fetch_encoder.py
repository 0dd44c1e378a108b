from topoplate.jobs import job_log
from topoplate.segmentation.encoders import fetch_encoder

with job_log(snakemake.log[0]):
    fetch_encoder(snakemake.wildcards.encoder, snakemake.output.weights)
