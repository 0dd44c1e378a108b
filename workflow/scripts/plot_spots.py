from functools import lru_cache
from pathlib import Path

import pandas as pd

from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_result, write_result
from topoplate.spots.detection_scores import detection_table
from topoplate.spots.figures import MOST_IN_MONTAGE, montage, scaling_plot, write_overlays
from topoplate.spots.search import detect, find_mask_paths

with job_log(snakemake.log[0]):
    settings, simulated, files = snakemake.params.settings, snakemake.params.simulated, snakemake.output
    images, column = read_result(snakemake.input.images), f"plausibility_{settings['reference']}"
    objects = read_result(snakemake.input.objects, columns={"image", "verdict", "specific", "conflict", column})
    pictures = {own["image"]: own for own in snakemake.params.pictures}
    shown = pd.DataFrame({"image": list(pictures)}).merge(images)
    detected = lru_cache(MOST_IN_MONTAGE)(lambda name: detect(pictures[name], settings))
    save_figure(*montage(detected, shown, objects, column), files.montage, simulated)
    if files.conflict:
        save_figure(*montage(detected, shown, objects, "conflict"), files.conflict, simulated)
    save_figure(*scaling_plot(detected, images, shown, settings), files.scaling, simulated)
    write_overlays(detected, shown, objects, column, Path(files.montage[0]).with_name("spots_overlays"))
    if files.detection:
        table = detection_table(find_mask_paths(snakemake.input.found), images, read_result(snakemake.input.truth))
        write_result(table, files.detection, simulated)
