import pandas as pd
import tifffile

from topoplate.files import replacing
from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.simulate.design import movie_conditions
from topoplate.simulate.movies import simulate_movie, some_labels

with job_log(snakemake.log[0]):
    design, seed, truths = snakemake.params.design, snakemake.params.seed, []
    movies = zip(movie_conditions(design["movies"]).items(), snakemake.output.movies, strict=True)
    for number, ((name, condition), path) in enumerate(movies):
        pixels, truth = simulate_movie(condition, design["frames"], design["size"], [seed, number])
        with replacing(path) as draft:
            tifffile.imwrite(draft, pixels, imagej=True, metadata={"axes": "TYX", "Info": "simulated"})
        truths.append(truth.assign(movie=name))
    labelled = truths[: len(truths) // 2]  # the others show how the model does on new movies
    write_result(some_labels(pd.concat(labelled), seed), snakemake.output.labels, simulated=True)
    write_result(pd.concat(truths), snakemake.output.truth, simulated=True)
