from pathlib import Path

from topoplate.exhibits import save_exhibit
from topoplate.figures.classification import confusion_matrices, score_plot
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.phases.examples import Examples
from topoplate.phases.exhibits import atom_plot, make_exhibit
from topoplate.results import read_result

with job_log(snakemake.log[0]):
    settings, simulated, files = snakemake.params.settings, snakemake.params.simulated, snakemake.output
    scores, labels, predictions = (read_result(snakemake.input[own]) for own in ("table", "labels", "predictions"))
    shown = scores[~scores["features"].str.endswith(("l1", "supervised"))]
    save_figure(*score_plot(shown, "out of fold"), files.scores, simulated)
    save_figure(*confusion_matrices(predictions, ["selected", "topology", "pixels_54"]), files.confusion, simulated)
    if files.atoms:
        crops = Examples.read(snakemake.input.examples).crops
        save_figure(*atom_plot(crops, settings["dictionary"], snakemake.params.seed), files.atoms, simulated)
    for name, entry in snakemake.params.entries.items():
        exhibit = make_exhibit(entry, scores, labels, settings["split"])
        save_exhibit(exhibit, Path(files.exhibits[0]).with_name(name), entry.get("title"), simulated)
