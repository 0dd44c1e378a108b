# What the reports are made from. What runs follows from what the user has.


def stain_inputs():
    """The plates' quality, as the stain shows it."""
    names = ["montage", "plates_nuclei", "plates_focus", "plates_saturated", "plates_debris"]
    files = {"calibrations": calibrations(stained_fields()), "figures": names}
    return files | {"truth": path for path in truth_table()}


def screen_inputs():
    files = {name: f"<results>/tables/{name}.csv" for name in ("nuclei", "wells")}
    files |= {"by_field": "<results>/tables/fields.csv", "figures": ["diagrams"]}
    files["features"] = [feature_file(source, "topology") for source in sources()]
    return files


def network_inputs():
    files, names = {"figures": []}, experiments()
    if names:
        files["segmentation"] = "<results>/tables/segmentation.csv"
        files["figures"] += [f"{name}_predictions" for name in names]
        files["figures"] += [f"{name}_training" for name in names if not plan.saved]
    if BRIGHTFIELD in sources():
        names = list(dict.fromkeys([*names, BRIGHTFIELD]))
        files["figures"] += ["found_montage", "found_nuclei"]
    if SCREEN.has_trust:
        files |= {name: f"<results>/tables/{name}.csv" for name in ("bias", "agreement")}
        files["figures"].append("trust")
    return files | {"models": [f"{model_folder(name)}/model.json" for name in names]}


def label_inputs():
    files = {"figures": []}
    if plan.has_labels:
        files |= {name: f"<results>/tables/{name}.csv" for name in ("classification", "signal")}
        files |= {"comparisons": "<results>/tables/classification_comparisons.csv", "folds": "<results>/work/folds.csv"}
        files["figures"] += ["classification", "confusion", "signal"]
    if classifier := classifier_card():
        files["classifier"] = classifier
    if plan.saved and classifier:
        files["calls"] = "<results>/tables/calls_wells.csv"
    if SCREEN.contrast:
        files["hits"] = "<results>/tables/hits.csv"
        files["figures"] += ["effects_plates", "effects_landscapes"]
    return files


def gathered(*parts):
    files = {"manifest": "<results>/tables/manifest.csv", "exclusions": rules.list_exclusions.output.table}
    files |= {"templates": TEMPLATES, "quality": "<results>/tables/qc.csv"}
    files |= {"fields": "<results>/work/fields.csv"} | {name: paths for part in parts for name, paths in part.items()}
    return files | {"figures": [f"<results>/figures/{name}.png" for part in parts for name in part.get("figures", [])]}


def quality_inputs(wildcards):
    return gathered(stain_inputs()) if STAIN in sources() else gathered(screen_inputs(), network_inputs())


def plate_results():
    files = {}
    if EXHIBITS:
        files |= {"exhibits": exhibit_files(EXHIBITS), "published": ROOT / "resources" / "published" / "plates.toml"}
    stain = stain_inputs() if STAIN in sources() else {}
    return gathered(stain, screen_inputs(), network_inputs(), label_inputs(), files)


def about_the_plates(wildcards):
    facts = {"source": plan.source.kind, "instrument": plan.inventory.instrument, "notes": plan.notes}
    settings = {"label": config["classify"].get("label"), "group_by": config["split"]["group_by"], "truth_rule": RULE}
    settings |= {"effects": config["effects"], "applied": config["predict"].get("model")}
    tasks = {name: experiment.settings("task") for name, experiment in plan.experiments.items()}
    facts["data_name"] = config["public"]["name"] if plan.source.kind == "public" else plan.source.folder.name
    facts["titles"] = {name: (own.entry.get("title"), bool(own.needs)) for name, own in EXHIBITS.items()}
    return facts | settings | {"channels": plan.channels(), "tasks": tasks, "main_source": SCREEN.main_source}
