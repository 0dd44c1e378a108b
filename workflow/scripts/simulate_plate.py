from pathlib import Path

import pandas as pd

from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.simulate.design import Design
from topoplate.simulate.microscope import simulate_plate

with job_log(snakemake.log[0]):
    design, plate = Design(**snakemake.params.design), snakemake.wildcards.plate
    simulate_plate(design, plate, Path(snakemake.output.layout).parents[1])
    layout = pd.DataFrame([{"plate": plate, "well": well} | row for well, row in design.layout(plate).items()])
    write_result(layout, snakemake.output.layout, simulated=True)
