from topoplate.figures.plates import MEASURES, heat_maps, montage
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_result
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    quality, simulated = read_result(snakemake.input.quality), snakemake.params.simulated
    save_figure(*montage(quality, by_plate(snakemake.input.truths)), snakemake.output.montage, simulated)
    for measure in MEASURES:
        save_figure(*heat_maps(quality, measure), snakemake.output[measure], simulated)
