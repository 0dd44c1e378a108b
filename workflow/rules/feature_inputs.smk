# What the rules for features, classifiers and effects ask the plan.

from topoplate.baselines import BASELINES, COUNTING, IMAGES, NETWORKS, WITH_COUNTS, pairings
from topoplate.config import schema

OFFERED_SETS = schema()["properties"]["classify"]["properties"]["features"]["items"]["enum"]
OWN_FEATURE_SETS = [name for name in OFFERED_SETS if name != "giotto"] + [WITH_COUNTS, *COUNTING]
COMPARED_SETS = list(dict.fromkeys(["count_area", "topology", *config["classify"]["features"]]))
PAIRINGS = pairings(config["classify"]["features"], config["classify"]["classifiers"])
SAVABLE = [(name, kind) for name, kind in PAIRINGS if name not in (*BASELINES, "giotto") and kind not in NETWORKS]
BENCHMARK = {key: config["classify"].get(key) for key in ("label", "folds", "max_fields")}
BENCHMARK |= {"group_by": config["split"]["group_by"], "seed": config["seed"]}


@plain_errors()
def thumbnails(wildcards):
    if wildcards.features != IMAGES:
        return []
    plan.require([NUCLEI], "image_cnn")
    return per_chunk("<results>/work/thumbnails/{plate}/{chunk}.h5", stained_fields())


@plain_errors()
def benchmarked():
    if not plan.has_labels:
        sources()
        raise UserError(SCREEN.why_unclassified)
    return list(SCREEN.benchmarked)


def explained_source():
    return max(benchmarked(), key=lambda source: SCREEN.benchmarked[source].sum())


def labelled_features(wildcards):
    return feature_file(wildcards.source, "count" if wildcards.features == IMAGES else wildcards.features)


def classifier_card():
    """Of the model that is applied, or of the one that this run saves."""
    has_one = not plan.saved.why_no_calls if plan.saved else SAVABLE and BRIGHTFIELD in SCREEN.benchmarked
    return f"{model_folder()}/classifier.json" if has_one else []


def condition_columns():
    return SCREEN.contrast["condition"] if SCREEN.contrast else list(filter(None, [config["classify"].get("label")]))


@plain_errors()
def effect_features(wildcards):
    if not SCREEN.contrast:
        raise UserError("Effects need controls. Name them in the config, as in  effects: {control: {compound: [DMSO]}}")
    names = {"topology": "topology", "counts": "count", "curves": "contour_landscape"}
    return {key: feature_file(SCREEN.effects_source, name) for key, name in names.items()}
