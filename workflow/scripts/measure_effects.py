from topoplate.effects.hits import hit_table, well_distances
from topoplate.effects.landscapes import mean_landscapes
from topoplate.effects.normalisation import normalised
from topoplate.effects.wells import Contrast, comparable_fields, well_means
from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result, write_result
from topoplate.topology.feature_files import read_grid, read_values_at

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    places, layout = read_used_fields(files.fields)
    usable = read_result(params.screen["listing"]).set_index(FIELD).loc[places.index, "effects"]
    fields = comparable_fields(places.join(layout), usable, Contrast(**params.contrast))
    topology, counts, curves = (
        well_means(fields, read_values_at(path, places)) for path in (files.topology, files.counts, files.curves)
    )
    profiles = normalised(topology)
    hits = hit_table(profiles, counts, params.false_discovery_rate, params.seed)
    write_result(hits.assign(source=params.source), snakemake.output.hits, params.simulated)
    wells = well_distances(profiles).to_frame("distance").join(profiles.astype("float32").round(3))
    write_result(wells.reset_index(), snakemake.output.wells, params.simulated)
    write_result(mean_landscapes(curves, *read_grid(files.curves)), snakemake.output.landscapes, params.simulated)
