from functools import partial
from pathlib import Path

from topoplate.jobs import announce, job_log
from topoplate.plates.manifest import read_used_fields
from topoplate.results import read_json
from topoplate.segmentation.checkpoints import Checkpoint, fingerprint
from topoplate.segmentation.devices import choose_device
from topoplate.segmentation.examples import list_examples
from topoplate.segmentation.experiments import Training
from topoplate.segmentation.inputs import Intake
from topoplate.segmentation.parallel import train_into
from topoplate.segmentation.training import Course
from topoplate.stores import by_plate

if __name__ == "__main__":  # each further GPU's process imports this file
    with job_log(snakemake.log[0]):
        files, params = snakemake.input, snakemake.params
        settings = Training(**params.settings)
        gpus, processes = snakemake.resources.gpu, snakemake.resources.processes
        device = choose_device(gpus, snakemake.threads, settings.precision, processes)
        examples = list_examples(by_plate(files.examples), read_used_fields(files.fields)[0].index)
        decisive = (list(params), str(device), [example.key for example in examples])
        course = Course(
            examples,
            Intake(**read_json(files.intake)),
            params.classes,
            settings,
            params.seed,
            encoder_file=next(iter(files.encoder), None),
            checkpoint=Checkpoint(
                Path(params.checkpoint), fingerprint(decisive, [*files.examples, *files.encoder, *files.earlier])
            ),
            report=partial(announce, snakemake.log[0], f"Training {snakemake.wildcards.experiment}:"),
            channels=params.channels,
        )
        train_into(Path(snakemake.output.model).parent, course, device, params.simulated)
