"""Which fields each network trains on, is validated on, and is tested on."""

import math

import numpy as np
import pandas as pd

from topoplate.errors import UserError, counted, listed
from topoplate.lots import lot
from topoplate.planning.cohort import Cohort
from topoplate.planning.experiments import fits, uses, why_untrainable
from topoplate.planning.saved_models import SavedModel
from topoplate.planning.splits import TEST, TRAIN, UNUSED, VALIDATION
from topoplate.plates.channels import BRIGHTFIELD

# Where the other groups are needed for comparisons, a network learns from a share of them, within these bounds.
LEARNING_SHARE, MOST_GROUPS, LEAST_FIELDS = 1 / 3, 64, 12
SAVED_TEST_FIELDS = 500


def capped(cohort: Cohort, sides: pd.Series, most: int, least_fields: int, label: str | None) -> pd.Series:
    """Keep `most` training groups, or more until they hold enough fields, and an eighth as many for validation.

    Each label gives the same share of its groups, so that the network sees all labels, and keeps two to be classified.
    """
    groups, seed = cohort.fields["group"], cohort.config["seed"]
    kinds = (cohort.column(label, "classify.label") if label else pd.Series("", groups.index)).groupby(groups).first()
    lots = kinds.index.to_series().map(lambda group: lot(group, seed, "learning"))
    offsets = kinds.index.to_series().groupby(kinds).transform("first").map(lambda group: lot(group, seed, "offset"))
    for side, limit, floor in ((VALIDATION, -(-most // 8), 0), (TRAIN, most, least_fields)):
        sizes = groups[sides == side].value_counts()
        spent = kinds.index.isin(groups[sides == VALIDATION]) & (side == TRAIN)
        ranks = lots[sizes.index].groupby(kinds).rank() + pd.Series(spent, kinds.index).groupby(kinds).transform("sum")
        totals = kinds.map(kinds.value_counts())
        spare = (kinds == "") | (totals < 2) | (totals - ranks >= 2)
        sizes = sizes[((ranks - offsets) / totals)[spare].dropna().sort_values(kind="stable").index]
        kept = sizes.index[(np.arange(len(sizes)) < limit) | (sizes.cumsum() - sizes < floor)]
        sides = sides.mask((sides == side) & ~groups.isin(kept), UNUSED)
    return sides


def within_cap(cohort: Cohort, name: str, sides: pd.Series) -> pd.Series:
    groups, config, most = cohort.fields["group"], cohort.config, cohort.experiments[name].max_groups
    control, seen = config["effects"].get("control"), cohort.predictable(name)
    source = config["effects"].get("source") or cohort.leading_source(seen)
    needed_for_effects = name == source == BRIGHTFIELD and control
    if needed_for_effects:  # each plate keeps half of its controls to compare with
        lots = cohort.lots[cohort.matching(control, "effects.control")].groupby([groups, "plate_id"]).first()
        spared = lots[lots.groupby("plate_id").rank(pct=True) > 0.5].index.get_level_values(0)
        if (sides[~groups.isin(spared)] == TRAIN).any():
            sides = sides.mask(groups.isin(spared) & sides.isin([TRAIN, VALIDATION]), UNUSED)
    least = 1
    if most == "auto":
        if name != BRIGHTFIELD or not (needed_for_effects or "label" in config["classify"]):
            return sides
        most = min(math.ceil(LEARNING_SHARE * groups[seen & (groups != "")].nunique()), MOST_GROUPS)
        least = min(LEAST_FIELDS, max(1, (sides == TRAIN).sum()))
    # Where the labels have too few groups to spare, the network comes first.
    attempts = (capped(cohort, sides, int(most), least, label) for label in (config["classify"].get("label"), None))
    return next((own for own in attempts if (own == TRAIN).sum() >= least), sides)


def sides_in(cohort: Cohort, name: str) -> pd.Series:
    experiment = cohort.experiments[name]
    roles = experiment.task.roles
    usable = fits(cohort.counts, roles, roles)
    if odd := int((cohort.having(experiment.task.input_roles) & ~cohort.predictable(name)).sum()):
        cohort.notes.append(f'Experiment "{name}" leaves out {odd} fields with another number of brightfield planes.')
    sides = cohort.fields["split"].where(usable, UNUSED)
    if experiment.earlier:
        cohort.notes += experiment.earlier.caveats()
        if experiment.task.input == BRIGHTFIELD and BRIGHTFIELD in cohort.counts:
            experiment.earlier.check_planes(cohort.names_in_order[BRIGHTFIELD])
        sides = sides.mask((sides == TEST) & cohort.whole_groups(experiment.earlier.learnt(cohort.fields)), UNUSED)
    if experiment.train_on:
        sides = sides.where(
            (sides == TEST) | cohort.matching(experiment.train_on, f"experiments.{name}.train_on"), UNUSED
        )
    kinds = cohort.column(experiment.per, f"experiments.{name}.per") if experiment.per else pd.Series("", sides.index)
    sides = sides.mask(bool(experiment.per) & (kinds == ""), UNUSED)
    if untested := sorted(set(kinds[usable]) - set(kinds[sides == TEST]) - {""}):
        cohort.notes.append(
            f'Experiment "{name}" has no test field of: {listed(untested)}. Choose some with split.test.'
        )
    sides = uses(within_cap(cohort, name, sides), kinds, experiment.limits, cohort.lots)
    if usable.any() and (reason := why_untrainable(sides, cohort.config["split"]["group_by"])):
        cohort.notes.append(f'Experiment "{name}" is not run: {reason}.')
    return sides


def saved_sides(cohort: Cohort, saved: SavedModel) -> pd.Series:
    """`predict.model` learns from nothing, and is tested wherever there is truth that is new to it."""
    experiment = cohort.experiments[BRIGHTFIELD]
    cohort.require([BRIGHTFIELD], "predict.model")
    saved.check_planes(cohort.names_in_order[BRIGHTFIELD])
    saved.check_pixel_sizes(cohort.images[cohort.images["channel"] == BRIGHTFIELD])
    card, files, fitting = saved.card, cohort.counts[BRIGHTFIELD], cohort.predictable(BRIGHTFIELD)
    called = f" ({listed(card['experience']['channels'])})" if card["experience"]["channels"] else ""
    needs = f"predict.model needs {counted(saved.planes, 'focal plane')} of brightfield{called}"
    if not fitting.any():
        found = listed(sorted(set(files[files > 0])))
        raise UserError(f"config: {needs}, and these fields have {found}. Check plates.channels.brightfield.")
    if not fitting.all():
        cohort.notes.append(f"{needs}, so it leaves out {(~fitting).sum()} fields that have another number.")
    learnt = cohort.whole_groups(saved.learnt(cohort.fields))
    if learnt.any():
        cohort.notes.append(
            f"predict.model learnt from wells with the plate and well names of {learnt.sum()} of these fields or their "
            "groups. They get masks and calls, but are in no score."
        )
    cohort.notes += saved.caveats()
    if reason := saved.why_no_calls:
        cohort.notes.append(f"The saved model finds nuclei but gives no labels: {reason}.")
    tested = fitting & cohort.having(experiment.task.roles) & ~learnt & (cohort.fields["group"] != "")
    if cohort.config["split"].get("test"):
        tested &= cohort.fields["split"] == TEST
    sides = pd.Series(UNUSED, tested.index).mask(tested, TEST)
    return uses(sides, sides, {TEST: experiment.limits[TEST] or SAVED_TEST_FIELDS}, cohort.lots)
