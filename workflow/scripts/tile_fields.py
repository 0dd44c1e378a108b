from topoplate.jobs import job_log
from topoplate.plates.fields import read_fields
from topoplate.results import read_json
from topoplate.segmentation.examples import make_examples
from topoplate.segmentation.inputs import Intake
from topoplate.stores import write_store

with job_log(snakemake.log[0]):
    fields, intake = read_fields(snakemake.params.fields), Intake(**read_json(snakemake.input.intake))
    examples = make_examples(fields, snakemake.input.truths, intake, snakemake.params.classes)
    write_store(snakemake.output.examples, examples)
