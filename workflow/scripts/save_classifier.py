from pathlib import Path

from topoplate.classification.outcomes import read_outcomes
from topoplate.classification.plates import PlateTrial
from topoplate.classification.saved import best_classifier, save_classifier
from topoplate.jobs import job_log
from topoplate.plates.channels import BRIGHTFIELD
from topoplate.plates.manifest import read_used_fields

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    plates = PlateTrial(files.features[0], files.folds, BRIGHTFIELD, params.seed)
    areas = [record.facts["area"] for _, record in plates.records(files.diagrams, read_used_fields(files.fields)[0])]
    features = dict(zip(params.names, files.features, strict=True))
    card, examples = best_classifier(
        plates, read_outcomes(files.outcomes), features, params.label, areas, files.weights
    )
    save_classifier(Path(snakemake.output.card).parent, card, examples, params.simulated)
