from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.exclusions import check_share
from topoplate.plates.manifest import make_manifest, with_fetched_labels
from topoplate.results import read_result, write_result

with job_log(snakemake.log[0]):
    plan = Path(snakemake.params.plan["folder"])
    images, layout = read_result(plan / "images.csv"), read_result(plan / "layout.csv", all_text=True)
    excluded = read_result(snakemake.input.excluded)
    check_share(images, excluded, snakemake.params.max_excluded, snakemake.input.table)
    for sheet in snakemake.input.fetched:
        layout = with_fetched_labels(layout, sheet)
    manifest, fields = make_manifest(images, layout, excluded)
    write_result(manifest, snakemake.output.manifest, snakemake.params.simulated)
    write_result(fields, snakemake.output.fields)
