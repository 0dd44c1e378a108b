from topoplate.errors import nothing_left
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.phases.movie_figures import track_plot
from topoplate.phases.tracked import movie_table
from topoplate.results import read_exclusions, write_result

with job_log(snakemake.log[0]):
    if (movies := movie_table(snakemake.input.tracks)).empty:
        raise nothing_left("movie", read_exclusions(snakemake.input.excluded))
    write_result(movies, snakemake.output.movies, snakemake.params.simulated)
    save_figure(*track_plot(snakemake.input.tracks), snakemake.output.figure, snakemake.params.simulated)
