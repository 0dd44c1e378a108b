from topoplate.figures.style import save_figure
from topoplate.figures.training import training_curves
from topoplate.jobs import job_log
from topoplate.results import read_json, read_result

with job_log(snakemake.log[0]):
    history, loss = read_result(snakemake.input.history), read_json(snakemake.input.model)["training"]["loss"]
    save_figure(training_curves(history, loss), history, snakemake.output.curves, snakemake.params.simulated)
