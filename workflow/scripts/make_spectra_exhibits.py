from pathlib import Path

from threadpoolctl import threadpool_limits

from topoplate.jobs import job_log
from topoplate.spectra.collection import Spectra
from topoplate.spectra.paper_exhibits import make_exhibits
from topoplate.spectra.paper_material import Material

with job_log(snakemake.log[0]), threadpool_limits(1):
    given = snakemake.params
    material = Material(Spectra.read(snakemake.input.spectra), given.settings, given.seed, snakemake.threads)
    make_exhibits(material, given.entries, Path(snakemake.output[0]).parent, given.simulated)
