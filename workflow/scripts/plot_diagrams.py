from topoplate.figures.style import save_figure
from topoplate.figures.topology import diagram_figure, typical_fields
from topoplate.jobs import job_log
from topoplate.plates.groups import per_field
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.places import FIELD
from topoplate.results import read_result
from topoplate.stores import by_plate

with job_log(snakemake.log[0]):
    places, layout = read_used_fields(snakemake.input.fields)
    label, fields = snakemake.params.label, read_result(snakemake.input.by_field)
    fields = fields[fields["source"] == snakemake.params.source]
    kinds = per_field(places.join(layout), label, "classify.label") if label else places["plate"]
    chosen = typical_fields(fields.join(kinds.rename("kind"), on=FIELD))
    figure, bars = diagram_figure(chosen, by_plate(snakemake.input.nuclei), by_plate(snakemake.input.diagrams))
    save_figure(figure, bars, snakemake.output.figure, snakemake.params.simulated)
