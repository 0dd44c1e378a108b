from pathlib import Path

from topoplate.figures.predictions import Tested, overlays, ranked
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_result
from topoplate.segmentation.model_card import read_card
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    model = read_card(Path(files.model).parent)
    chosen = ranked(read_result(files.scores))
    tested = Tested(model, params.listings, by_plate(files.truths), by_plate(files.predictions))
    save_figure(overlays(chosen, tested), chosen, snakemake.output.overlays, params.simulated)
