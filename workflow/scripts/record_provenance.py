from pathlib import Path

from topoplate.jobs import job_log
from topoplate.provenance import provenance
from topoplate.results import read_json, write_json

with job_log(snakemake.log[0]):
    environments = {Path(path).stem: read_json(path) for path in snakemake.input.environments}
    run = snakemake.params.data | snakemake.params.version
    write_json(provenance(snakemake.params.config, run, environments), snakemake.output.record)
