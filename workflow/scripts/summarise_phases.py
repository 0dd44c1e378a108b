from pathlib import Path

import pandas as pd

from topoplate.classification.study_models import StudyModel
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.phases.model import model_cycle
from topoplate.phases.movie_figures import gallery, timing_plot
from topoplate.phases.smoothing import check_smoothing
from topoplate.phases.timing import duration_table, episodes, mitotic_index
from topoplate.phases.tracking_scores import simulation_table
from topoplate.results import read_result, write_parts, write_result

with job_log(snakemake.log[0]):
    given, files, simulated = snakemake.params, snakemake.output, snakemake.params.simulated
    movies = {name: own for path in snakemake.input.nuclei for name, own in pd.read_parquet(path).groupby("movie")}
    write_parts((own.drop(columns="previous") for own in movies.values()), files.nuclei, simulated)
    if simulated:
        truth, labels = read_result(snakemake.input.truth), read_result(snakemake.input.labels)
        write_result(simulation_table(movies, truth, set(labels["movie"])), files.tracking, simulated)
    if files.index_table:
        cycle = model_cycle(StudyModel.read(given.model or Path(snakemake.input.card).parent, "phases"), given.order)
        check_smoothing(nuclei := pd.concat(movies.values(), ignore_index=True), cycle)
        index = mitotic_index(nuclei, cycle)
        stretches = pd.concat(map(episodes, movies.values()))
        durations = duration_table(stretches, cycle, given.minutes)
        for table, path in ((index, files.index_table), (stretches, files.episodes), (durations, files.durations)):
            write_result(table, path, simulated)
        save_figure(*timing_plot(index, stretches, durations, cycle, given.minutes), files.timing, simulated)
        save_figure(*gallery(snakemake.input.tracks, movies, cycle), files.gallery, simulated)
