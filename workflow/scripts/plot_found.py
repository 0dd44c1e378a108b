from topoplate.figures.found import found_montage
from topoplate.figures.plates import heat_maps
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.results import read_result
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    fields, params = read_result(snakemake.input.by_field), snakemake.params
    fields = fields[fields["source"] == BRIGHTFIELD]
    montage = found_montage(fields, by_plate(snakemake.input.predictions), params.listings)
    save_figure(*montage, snakemake.output.montage, params.simulated)
    save_figure(*heat_maps(fields, "nuclei"), snakemake.output.nuclei, params.simulated)
