from pathlib import Path

import pandas as pd

from topoplate.classification.study_models import StudyModel
from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.spectra.collection import Spectra
from topoplate.spectra.grading import grade, scored_calls
from topoplate.spectra.listing import TEST

with job_log(snakemake.log[0]):
    model = StudyModel.read(snakemake.params.model or Path(snakemake.input.card).parent, "spectra")
    spectra = Spectra.read(snakemake.input.spectra).classed(model.settings["classes"])
    new = spectra.only((spectra.rows["side"] == TEST) | (spectra.rows["label"] == ""))
    calls = grade(model, new) if len(new.rows) else pd.DataFrame(columns=["path", "predicted"])
    write_result(calls, snakemake.output.calls, snakemake.params.simulated)
    if snakemake.params.model:
        write_result(scored_calls(model, calls), snakemake.output.test, snakemake.params.simulated)
