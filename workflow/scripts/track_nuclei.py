from topoplate.jobs import job_log
from topoplate.phases.tracked import track_movies
from topoplate.results import Exclusions, read_json, write_exclusions
from topoplate.settings import unless_auto
from topoplate.stores import write_store

with job_log(snakemake.log[0]):
    excluded = Exclusions()
    diameter = unless_auto(snakemake.params.diameter) or read_json(snakemake.input.diameter)
    movies = track_movies(snakemake.params.part["movies"], diameter, excluded)
    write_store(snakemake.output.tracks, movies)
    write_exclusions(excluded, snakemake.output.excluded)
