from topoplate.figures.classification import confusion_matrices, score_plot
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_result

with job_log(snakemake.log[0]):
    simulated = snakemake.params.simulated
    save_figure(*score_plot(read_result(snakemake.input.table)), snakemake.output.scores, simulated)
    save_figure(*confusion_matrices(read_result(snakemake.input.predictions)), snakemake.output.confusion, simulated)
