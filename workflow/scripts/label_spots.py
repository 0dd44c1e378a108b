from pathlib import Path

from topoplate.errors import nothing_left
from topoplate.jobs import announce, job_log
from topoplate.results import read_exclusions, write_result
from topoplate.spots.labelling import saved_model
from topoplate.spots.search import export_masks, read_found
from topoplate.spots.summaries import spot_tables

with job_log(snakemake.log[0]):
    settings, simulated = snakemake.params.settings, snakemake.params.simulated
    images, objects, nuclei = (read_found(snakemake.input[name]) for name in ("images", "objects", "nuclei"))
    if images.empty:
        raise nothing_left("image", read_exclusions(snakemake.input.excluded))
    tables = spot_tables(images, objects, nuclei, settings)
    for name, table in tables.items():
        write_result(table, snakemake.output[name], simulated)
    export_masks(snakemake.input.images, Path(snakemake.output.images).parents[1] / "masks" / "spots")
    if snakemake.output.card:
        saved_model(tables["objects"], settings, simulated).save(Path(snakemake.output.card).parent)
    for note in tables["notes"]["note"]:
        announce(snakemake.log[0], note)
