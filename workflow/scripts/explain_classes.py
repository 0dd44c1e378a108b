from topoplate.classification.plates import PlateTrial
from topoplate.classification.signal import parts_of, signal_table
from topoplate.figures.signal import signal_figure
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import write_result
from topoplate.topology.feature_files import read_grid, read_values

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    plates = PlateTrial(files.counts, files.folds, params.source, params.seed)
    statistics, counts = (read_values(path)[plates.rows] for path in (files.topology, files.counts))
    parts = parts_of(plates.records(files.diagrams, read_used_fields(files.fields)[0]), statistics, counts)
    table = signal_table(plates.trial, parts, counts.to_numpy())
    table.insert(0, "source", params.source)
    write_result(table, snakemake.output.table, params.simulated)
    figure = signal_figure(table, 1 / len(plates.trial.names), read_grid(files.counts)[1])
    save_figure(figure, table, snakemake.output.figure, params.simulated)
