from topoplate.jobs import job_log
from topoplate.results import write_result
from topoplate.simulate.spectra import simulate_spectra

with job_log(snakemake.log[0]):
    write_result(simulate_spectra(**snakemake.params.design), snakemake.output.table, simulated=True)
