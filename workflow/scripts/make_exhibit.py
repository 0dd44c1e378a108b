from pathlib import Path

from topoplate.jobs import job_log
from topoplate.paper.exhibits import make_exhibit
from topoplate.paper.material import Material

with job_log(snakemake.log[0]):
    material = Material(dict(snakemake.input.items()), **snakemake.params.facts)
    make_exhibit(material, Path(snakemake.output.caption).with_suffix(""))
