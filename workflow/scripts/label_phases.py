from pathlib import Path

import pandas as pd

from topoplate.classification.study_models import StudyModel
from topoplate.files import replacing
from topoplate.jobs import job_log
from topoplate.phases.model import labelled_movies
from topoplate.phases.tracked import read_movies

with job_log(snakemake.log[0]):
    stores = [snakemake.input.tracks]
    if snakemake.params.model or snakemake.input.card:
        model = StudyModel.read(snakemake.params.model or Path(snakemake.input.card).parent, "phases")
        tables = list(labelled_movies(model, stores, snakemake.params.order))
    else:
        tables = [nuclei for _, nuclei in read_movies(stores)]
    with replacing(snakemake.output.nuclei) as draft:
        pd.concat(tables or [pd.DataFrame(columns=["movie"])]).to_parquet(draft)
