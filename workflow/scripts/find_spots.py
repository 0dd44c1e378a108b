from pathlib import Path

from topoplate.files import replacing
from topoplate.jobs import job_log
from topoplate.results import Exclusions, write_exclusions
from topoplate.spots.search import search

with job_log(snakemake.log[0]):
    given, excluded = snakemake.params, Exclusions()
    mask_directory = Path(snakemake.output.images).parent
    for name, table in search(given.part["pictures"], given.settings, mask_directory, excluded).items():
        with replacing(snakemake.output[name]) as temporary_path:
            table.to_parquet(temporary_path)
    write_exclusions(excluded, snakemake.output.excluded)
