from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.stores import by_plate
from topoplate.truth.export import export_masks

with job_log(snakemake.log[0]):
    output_directory = Path(snakemake.output.sentinel).parents[2] / "masks" / snakemake.wildcards.mask_set
    plates = read_used_fields(snakemake.input.fields)[0]["plate"]
    export_masks(
        by_plate(snakemake.input.stores), plates, snakemake.params.array, output_directory, snakemake.params.simulated
    )
