from topoplate.jobs import job_log
from topoplate.results import read_result, write_result
from topoplate.spots.arrangement import arrangement_tables

with job_log(snakemake.log[0]):
    settings, files = snakemake.params.settings, snakemake.input
    objects = read_result(
        files.objects, columns={"image", "label", "batch", "x", "y", "specific", *settings["features"]}
    )
    for name, table in arrangement_tables(objects, read_result(files.images), settings, snakemake.params.seed).items():
        write_result(table, snakemake.output[name], snakemake.params.simulated)
