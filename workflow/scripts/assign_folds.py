from topoplate.classification.field_folds import Benchmark, assign_folds
from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result, write_result

with job_log(snakemake.log[0]):
    (places, layout), params = read_used_fields(snakemake.input.fields), snakemake.params
    sources = read_result(params.screen["listing"]).set_index(FIELD).loc[places.index, params.sources]
    write_result(assign_folds(places.join(layout), sources, Benchmark(**params.settings)), snakemake.output.folds)
