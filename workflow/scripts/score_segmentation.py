from topoplate.jobs import job_log
from topoplate.results import read_results, write_result
from topoplate.segmentation.evaluation import score_table

with job_log(snakemake.log[0]):
    fields = read_results(snakemake.input.scores)
    write_result(fields, snakemake.output.fields, snakemake.params.simulated)
    table = score_table(fields, ["experiment", "class"], snakemake.params.seed)
    write_result(table, snakemake.output.table, snakemake.params.simulated)
