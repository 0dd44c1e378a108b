from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.fields import read_fields
from topoplate.segmentation.devices import choose_device
from topoplate.segmentation.model import Model
from topoplate.segmentation.predicted_records import predicted_records
from topoplate.stores import open_stores, write_store

with job_log(snakemake.log[0]), open_stores(truths := snakemake.input.get("truths", [])) as truth:
    device = choose_device(snakemake.resources.gpu, snakemake.threads, snakemake.params.precision)
    model, fields = Model.load(Path(snakemake.input.model).parent), read_fields(snakemake.params.fields)
    records = predicted_records(model, fields, device, snakemake.params.flips, truth if truths else None)
    write_store(snakemake.output.labels, records)
