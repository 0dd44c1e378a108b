from pathlib import Path

from topoplate.jobs import job_log
from topoplate.plates.public import derive_sheet, fetch_files, public_files
from topoplate.results import write_result

with job_log(snakemake.log[0]):
    public, folder = snakemake.params.public, Path(snakemake.output.sheet).parent.absolute()
    local_copy = Path(public["local_copy"], public["name"]) if "local_copy" in public else None
    fetch_files(public_files(public["name"]), folder, public["origin"], local_copy)
    write_result(derive_sheet(public["name"], folder), snakemake.output.sheet)
