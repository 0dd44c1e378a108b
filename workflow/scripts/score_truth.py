from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import write_result
from topoplate.segmentation.comparison import against_outlines
from topoplate.segmentation.evaluation import score_fields, score_table

with job_log(snakemake.log[0]):
    counts = list(against_outlines(snakemake.params.outlined, snakemake.input.truths))
    fields = score_fields(counts, read_used_fields(snakemake.input.fields)[0])
    write_result(fields, snakemake.output.fields, snakemake.params.simulated)
    write_result(
        score_table(fields, ["class"], snakemake.params.seed), snakemake.output.table, snakemake.params.simulated
    )
