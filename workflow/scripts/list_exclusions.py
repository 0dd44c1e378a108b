from pathlib import Path

from topoplate.jobs import announce, job_log
from topoplate.plates.exclusions import list_exclusions
from topoplate.results import read_result, read_results, write_result

with job_log(snakemake.log[0]):
    plan = snakemake.params.plan
    images = read_result(Path(plan["folder"], "images.csv")).merge(read_results(snakemake.input.checks))
    planned = read_result(Path(plan["folder"], "excluded.csv"))
    excluded = list_exclusions(images, planned, plan["indexes"], plan["whole_plates"])
    write_result(excluded, snakemake.output.detail)
    table = excluded[["path", "reason"]].drop_duplicates()
    write_result(table, snakemake.output.table, snakemake.params.simulated)
    if len(table):
        announce(snakemake.log[0], f"Images left out: {len(table)}. {snakemake.output.table} gives the reasons.")
