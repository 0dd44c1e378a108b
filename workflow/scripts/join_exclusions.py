from topoplate.jobs import announce, job_log
from topoplate.results import read_results, write_result

with job_log(snakemake.log[0]):
    table = read_results(snakemake.input)[["path", "reason"]].drop_duplicates()
    write_result(table, snakemake.output.table, snakemake.params.simulated)
    if len(table):
        announce(snakemake.log[0], f"Left out: {len(table)}. {snakemake.output.table} gives the reasons.")
