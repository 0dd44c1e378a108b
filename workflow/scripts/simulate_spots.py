import pandas as pd
import tifffile

from topoplate.files import replacing
from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.simulate.design import spot_designs
from topoplate.simulate.spots import simulate_spots

with job_log(snakemake.log[0]):
    designs, truths = spot_designs(snakemake.params.design["images"]), []
    for number, ((name, own), path) in enumerate(zip(designs.items(), snakemake.output.images, strict=True)):
        image, truth = simulate_spots(**own["spots"], seed=[snakemake.params.seed, number])
        with replacing(path) as draft:
            tifffile.imwrite(draft, image, description="simulated")
        truths.append(truth.assign(image=name))
    write_result(pd.concat(truths), snakemake.output.truth, simulated=True)
