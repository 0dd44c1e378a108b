from topoplate.jobs import job_log
from topoplate.plates.checks import check_images
from topoplate.plates.fields import read_listing
from topoplate.results import write_result

with job_log(snakemake.log[0]):
    write_result(check_images(read_listing(snakemake.params.fields)), snakemake.output.checks)
