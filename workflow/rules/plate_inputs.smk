# What the rules for images and truth ask the plan.

from pathlib import Path

from topoplate.errors import UserError
from topoplate.locations import ROOT
from topoplate.plates.channels import BRIGHTFIELD, NUCLEI, ORGANELLES, OUTLINES, STAIN, roles_read_for, truth_role
from topoplate.plates.public import file_list
from topoplate.simulate.design import Design

RULE = config["truth"]["rule"]


def per_chunk(pattern, fields=None, **wildcards):
    return [pattern.format(plate=plate, chunk=chunk, **wildcards) for plate, chunk in plan.chunks(fields)]


def receipts(plates):
    """What must be fetched or simulated before their images can be read."""
    return [f"<results>/{receipt}" for receipt in map(plan.source.receipt, plates) if receipt]


def supplied(wildcards):
    return receipts([wildcards.plate])


@plain_errors()
def stained_fields():
    plan.require([truth_role(RULE)], "Finding nuclei")
    return plan.with_truth(RULE)


def organelle_fields(rule=RULE):
    return plan.having([*ORGANELLES[:-1], truth_role(rule)])


def rule_settings(name):
    return {"name": name, "level": config["truth"]["level"] if name == "fixed_level" else None}


def calibrations(fields, rule=RULE):
    return [f"<results>/work/calibration/{plate}/{truth_role(rule)}.json" for plate in plan.plates(fields)]


def truths(fields=None, target=NUCLEI, truth_rule=RULE):
    pattern = "<results>/work/truth/{truth_rule}/{target}/{plate}/{chunk}.h5"
    return per_chunk(pattern, stained_fields() if fields is None else fields, truth_rule=truth_rule, target=target)


def selections(fields, roles):
    return [plan.job(plate, chunk, roles, fields, by_split=True) for plate, chunk in plan.chunks(fields)]


def plate_selections(fields, roles):
    return [plan.job(plate, "", roles, fields, by_split=True) for plate in plan.plates(fields)]


def outlined_fields():
    """Those whose thresholded stain can be scored."""
    return plan.having([OUTLINES, NUCLEI]) & (RULE != OUTLINES)


def truth_table():
    return ["<results>/tables/truth.csv"] if outlined_fields().any() else []


def plate_environments():
    networks = plan.saved or experiments() or any(kind in NETWORKS for _, kind in PAIRINGS)
    return ["torch"] * bool(networks) + ["giotto"] * ("giotto" in config["classify"]["features"])


def plate_downloads():
    data = ["<results>/data/samples.csv"] if plan.source.kind == "public" else []
    return data + [file for name in experiments() for file in encoder_file(name)]


def list_simulated_paths(wildcards):
    design = Design(**config["simulate"], seed=config["seed"])
    return [f"simulated/{path}" for path in design.list_image_paths(wildcards.plate)]


UNDECLARED_OUTPUTS["simulate_plate"] = list_simulated_paths
