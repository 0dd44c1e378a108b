from topoplate.figures.classification import confusion_matrices, score_plot
from topoplate.figures.style import save_figure
from topoplate.jobs import job_log
from topoplate.results import read_results
from topoplate.spectra.bands import deciding_bands
from topoplate.spectra.benchmark import training_spectra
from topoplate.spectra.collection import Spectra
from topoplate.spectra.figures import band_plot

with job_log(snakemake.log[0]):
    settings, simulated, files = snakemake.params.settings, snakemake.params.simulated, snakemake.output
    scores, predictions = (read_results(own) for own in (snakemake.input.scores, snakemake.input.predictions))
    headlines = ["selected", "topology", "no_topology"]
    shown = scores[scores["features"].isin([*headlines, *settings["features"], "majority"])]
    shown = shown.replace({"source": {"spectra": "in folds", "test": "on the test set"}})
    save_figure(*score_plot(shown, "{}"), files.scores, simulated)
    predictions = predictions.replace({"source": {"spectra": "folds"}})
    save_figure(*confusion_matrices(predictions, headlines), files.confusion, simulated)
    known = training_spectra(Spectra.read(snakemake.input.spectra), settings)
    bands = deciding_bands(known, snakemake.params.seed)
    save_figure(*band_plot(known, bands, scores["negative"][0]), files.bands, simulated)
