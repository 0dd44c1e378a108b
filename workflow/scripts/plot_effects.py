from topoplate.figures.effects import distance_maps, landscape_figure
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_result

with job_log(snakemake.log[0]):
    files, simulated = snakemake.input, snakemake.params.simulated
    save_figure(*distance_maps(read_result(files.wells)), snakemake.output.plates, simulated)
    landscapes = landscape_figure(read_result(files.landscapes), read_result(files.hits))
    save_figure(*landscapes, snakemake.output.landscapes, simulated)
