from topoplate.effects.wells import conditions_of
from topoplate.figures.style import save_figure
from topoplate.figures.trust import trust_figure
from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import read_result, write_result
from topoplate.screening.agreement import agreement_table
from topoplate.screening.bias import bias_table, paired_fields

with job_log(snakemake.log[0]):
    files, params = snakemake.input, snakemake.params
    (places, layout), paired = read_used_fields(files.fields), paired_fields(read_result(files.by_field))
    conditions = conditions_of(places.join(layout), params.condition) if params.condition else None
    bias = bias_table(paired, conditions, params.seed)
    pairs = dict(zip(params.names, zip(files.stain, files.brightfield, strict=True), strict=True))
    agreement = agreement_table(pairs, paired)
    write_result(bias, snakemake.output.bias, params.simulated)
    write_result(agreement, snakemake.output.agreement, params.simulated)
    save_figure(*trust_figure(paired, agreement), snakemake.output.figure, params.simulated)
