# What each of a paper's tables and figures is made from, so that any one runs only what it needs.

from topoplate.planning.exhibits import exhibits_in

with plain_errors():
    EXHIBITS = exhibits_in(plan)


def exhibit_files(names):
    return [f"<results>/paper/plates/{name}.txt" for name in names]


def picture_inputs(exhibit):
    chunks = [plan.chunks(fields)[0] for fields in exhibit.pictured().values()]
    files = {"supplied": receipts(plate for plate, _ in chunks)}
    if "truths" in exhibit.needs:
        task = plan.experiments[exhibit.experiments[0]].task if exhibit.experiments else None
        folder = f"{task.truth}/{task.target}" if task else f"{RULE}/{NUCLEI}"
        files["truths"] = [f"<results>/work/truth/{folder}/{plate}/{chunk}.h5" for plate, chunk in chunks]
    return files


@plain_errors()
def exhibit_inputs(wildcards):
    exhibit = EXHIBITS[wildcards.exhibit]
    names = exhibit.experiments
    if "models" in exhibit.needs:
        plan.insist_on(names)
    sources = {
        "channels": dict,
        "pictures": lambda: picture_inputs(exhibit),
        "truths": dict,
        "fields": lambda: {"fields": "<results>/work/fields.csv"},
        "models": lambda: {
            "models": [f"<results>/models/{name}/model.json" for name in names],
            "histories": [f"<results>/models/{name}/history.csv" for name in names],
        },
        "scores": lambda: {"scores": f"<results>/work/scores/{names[0]}.csv"},
        "held_out": lambda: {
            "held_out": held_out(names[0]),
            "truths": experiment_truths(names[0], plan.tested(names[0])),
        },
        "outcomes": lambda: {
            "outcomes": outcomes(exhibit.pairs),
            "features": feature_file(STAIN, "count"),
            "folds": "<results>/work/folds.csv",
        },
        "times": lambda: {"times": "<results>/tables/feature_times.csv"},
    }
    return {name: paths for need in sorted(exhibit.needs) for name, paths in sources[need]().items()}


def exhibit_in_report(suffix):
    path = f"<results>/paper/plates/{{exhibit}}{suffix}"
    return report(path, caption="../report/exhibit.rst", category="Paper", labels={"Name": "{exhibit}"})
