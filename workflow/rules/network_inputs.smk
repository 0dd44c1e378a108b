# What the rules for networks ask the plan.

from topoplate.segmentation.encoders import IMAGENET, RANDOM


def experiment_of(wildcards):
    return plan.experiments[wildcards.experiment]


@plain_errors()
def experiments(insist=False):
    return plan.experiments_to_run(insist)


def input_roles(wildcards):
    return experiment_of(wildcards).task.input_roles


def on_plate(fields, plate):
    return fields & fields.index.isin([plate], level="plate_id")


def experiment_truths(experiment, fields):
    task = plan.experiments[experiment].task
    return truths(fields, task.target, task.truth)


def examples(wildcards):
    plates = plan.plates(plan.learning(wildcards.experiment))
    return [f"<results>/work/examples/{wildcards.experiment}/{plate}/examples.h5" for plate in plates]


def encoder_file(experiment):
    training = plan.experiments[experiment].training
    known = {RANDOM: [], IMAGENET: [f"<results>/work/encoders/{training.encoder}.safetensors"]}
    return known.get(training.weights, [training.weights])


def earlier_files(wildcards):
    folder = experiment_of(wildcards).training.start_from
    return [f"{folder}/weights.safetensors", f"{folder}/model.json"] if folder else []


def held_out(experiment, fields=None):
    plates = plan.plates(plan.tested(experiment) if fields is None else fields)
    return [f"<results>/work/held_out/{experiment}/{plate}/labels.h5" for plate in plates]


def get_checkpoint_path(wildcards):
    return f"work/checkpoints/{wildcards.experiment}.pt"


UNDECLARED_OUTPUTS["train_network"] = lambda wildcards: [get_checkpoint_path(wildcards)]
