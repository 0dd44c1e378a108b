from topoplate.baselines import IMAGE_CNN, IMAGES, TDA_CNN
from topoplate.classification.convolutional import cnn
from topoplate.classification.outcomes import write_outcomes
from topoplate.classification.plates import PlateTrial
from topoplate.jobs import job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.plates.thumbnails import SIDE
from topoplate.segmentation.devices import choose_device
from topoplate.topology.feature_sets import sequence_shape

with job_log(snakemake.log[0]):
    name, files, epochs = snakemake.wildcards.features, snakemake.input, snakemake.params.epochs
    device = choose_device(snakemake.resources.gpu, snakemake.threads)
    plates = PlateTrial(files.features, files.folds, snakemake.wildcards.source, snakemake.params.seed)
    if name == IMAGES:
        features = plates.images(files.thumbnails, read_used_fields(files.fields)[0])
        classifiers = {IMAGE_CNN: cnn((1, SIDE, SIDE), epochs, device.kind)}
    else:
        features = plates.features(name, files.features)
        classifiers = {TDA_CNN: cnn(sequence_shape(name), epochs, device.kind)}
    write_outcomes(snakemake.output.outcomes, plates.trial.run(name, features, classifiers))
