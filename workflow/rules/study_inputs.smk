# What the smaller studies' rules share. Each study's file enters its tables, figures and exclusions in RESULTS.

from topoplate.errors import listed

RESULTS = {}
PLATE_TARGETS = ("ingest", "qc", "truth", "segment", "topology", "classify", "effects", "masks")


def settings_of(study, *keys, but=()):
    """Only those that a job uses, so that a change to another reruns nothing."""
    return {key: value for key, value in study.settings.items() if key in (keys or study.settings) and key not in but}


def study_exhibits(study):
    suffixes = {"table": ["txt", "csv", "tex"], "figure": ["txt", "csv", "png", "pdf"]}
    names = config["paper"].get(study, {})
    return [f"<results>/paper/{study}/{name}.{suffix}" for name in names for suffix in suffixes[name.split("_")[0]]]


@plain_errors()
def no_plates(wildcards):
    raise UserError(f"That target needs plates, and this config has only: {listed(STUDIES)}. Set plates.images.")


@plain_errors()
def study_files(study, shown_only=False):
    if study not in STUDIES:
        raise UserError(f"The config has no {study} section. config/{study}.yaml is an example.")
    names = RESULTS[study]["tables"] + ([] if shown_only else RESULTS[study].get("unshown", []))
    names += ["exclusions"] * (not (shown_only or plan or len(STUDIES) > 1))  # which would run every other part
    tables = [f"<results>/tables/{name}.csv" for name in names]
    return tables + [f"<results>/figures/{name}.png" for name in RESULTS[study]["figures"]] + study_exhibits(study)
