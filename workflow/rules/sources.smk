# Where the nuclei, diagrams and features of each source lie.

from functools import cache

from topoplate.plates.plate_names import get_mask_path

SCREEN = plan.screen


def model_folder(experiment=BRIGHTFIELD):
    return str(plan.saved.folder) if plan.saved else f"<results>/models/{experiment}"


def model_files(wildcards):
    folder = model_folder(wildcards.get("experiment", BRIGHTFIELD))
    return {"weights": f"{folder}/weights.safetensors", "model": f"{folder}/model.json"}


@plain_errors()
def sources():
    """Those that give any nuclei."""
    if not SCREEN.sources:
        stained_fields()  # which says what is lacking
    return SCREEN.sources


@cache
def untested_fields():
    """Test fields have been predicted for their scores, and are not predicted again."""
    return SCREEN.fields[BRIGHTFIELD] & ~plan.tested(BRIGHTFIELD)


def predictions(plate=None):
    tested, others = (on_plate(own, plate) if plate else own for own in (plan.tested(BRIGHTFIELD), untested_fields()))
    return held_out(BRIGHTFIELD, tested) + per_chunk("<results>/work/predictions/{plate}/{chunk}.h5", others)


def nuclei_stores(source):
    return truths() if source == STAIN else predictions()


def diagrams(source):
    if source == STAIN:
        return per_chunk("<results>/work/diagrams/stain/{plate}/{chunk}.h5", stained_fields())
    return [f"<results>/work/diagrams/brightfield/{plate}/all.h5" for plate in plan.plates(SCREEN.fields[source])]


def feature_file(source, name):
    return f"<results>/features/{'' if source == STAIN else 'brightfield_'}{name}.parquet"


def outcomes(pairs, source=STAIN):
    pairs = [(name, kind) for name, kind in pairs if source == STAIN or name != IMAGES]
    paths = (f"<results>/work/outcomes/{source}/{'cnn/' if kind in NETWORKS else ''}{name}.h5" for name, kind in pairs)
    return list(dict.fromkeys(paths))


def mask_folders(wildcards):
    folders = [*sources(), *(["organelles"] if organelle_fields().any() else [])]
    if BRIGHTFIELD in folders and plan.experiments[BRIGHTFIELD].task.target != NUCLEI:
        folders.append("brightfield_organelles")
    return [f"<results>/work/masks/{folder}.done" for folder in folders]


def mask_stores(wildcards):
    if wildcards.mask_set == "organelles":
        return truths(organelle_fields(), "organelles")
    return nuclei_stores(wildcards.mask_set.partition("_")[0])


def list_mask_paths(wildcards):
    source = wildcards.mask_set.partition("_")[0]
    fields = organelle_fields() if source == "organelles" else SCREEN.fields[source]
    plates = plan.fields["plate"][fields]
    return [f"masks/{wildcards.mask_set}/{get_mask_path(plate, *field)}" for field, plate in plates.items()]


UNDECLARED_OUTPUTS["export_masks"] = list_mask_paths
