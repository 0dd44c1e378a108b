from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import write_result
from topoplate.segmentation.comparison import against_truth
from topoplate.segmentation.evaluation import score_fields
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    counts = list(against_truth(params.tested, by_plate(files.truths), by_plate(files.predictions), params.classes))
    scores = score_fields(counts, read_used_fields(files.fields)[0])
    scores.insert(0, "experiment", snakemake.wildcards.experiment)
    write_result(scores, snakemake.output.scores)
