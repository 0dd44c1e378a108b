from topoplate.figures.report import write_report
from topoplate.jobs import job_log

with job_log(snakemake.log[0]):
    write_report(
        snakemake.output.page, dict(snakemake.input.items()), snakemake.params.plates, snakemake.params.studies
    )
