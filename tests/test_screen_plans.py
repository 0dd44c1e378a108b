"""Which fields train the network, which are compared, and what a saved model accepts."""

from pathlib import Path

import pandas as pd
import pytest

from helpers import incell, plan_of, touch
from topoplate.classification.field_folds import Benchmark, assign_folds
from topoplate.errors import UserError
from topoplate.results import write_json

WELLS = [f"{row}{column:02d}" for row in "ABCD" for column in range(1, 13)]
BRIGHTFIELD, LABEL = "TL-Brightfield - Cy3", {"classify": {"label": "kind"}}


def plates(stained=WELLS, planes=(BRIGHTFIELD,)):
    touch(*(f"plates/p/{incell(well, field, name)}" for well in WELLS for field in (1, 2) for name in planes))
    touch(*(f"plates/p/{incell(well, field)}" for well in stained for field in (1, 2)))
    Path("map.csv").write_text("\n".join(["well,kind", *(f"{well},{well[0]}" for well in WELLS)]))
    return {"layout": "map.csv"}


def folds_of(plan):
    sources = pd.DataFrame(plan.screen.benchmarked)
    return assign_folds(plan.described_fields, sources, Benchmark("kind", "well", 5, None, 0))


def saved(planes=1, wells=(), channels=("ch6",), **changes):
    design = {"network": "small_unet", "encoder": "resnet34", "width": 64, "channels": planes, "classes": ["nuclei"]}
    intake = {"input": "brightfield", "tiling": "blend", "size": 512, "preprocessing": "flatten", "detail": False}
    intake |= {"noise_floor": 0, "pixel_size_um": 0.5}
    experience = {"channels": channels, "wells": {"p": list(wells)}, "wells_known": True, "looks": {}}
    card = {
        "format_version": 3,
        "design": design,
        "intake": intake,
        "training": {"loss": "cross_entropy"},
        "experience": experience,
    }
    write_json(card | changes, "earlier/model.json")
    touch("earlier/weights.safetensors")
    return {"model": "earlier"}


def test_the_sources_are_compared_on_all_the_groups_that_the_network_never_saw():
    plan = plan_of(plates=plates(), **LABEL)
    learnt, folds = set(plan.fields["group"][plan.learning("brightfield")]), folds_of(plan)
    assert 16 < len(learnt) <= 16 + 2
    assert folds[["stain", "brightfield"]].all(axis=None)
    assert set(folds["group"]) == set(plan.fields["group"]) - learnt
    assert set(folds.groupby("label")["group"].nunique()) == {7, 8}


def test_without_labels_or_with_max_groups_the_cap_is_another():
    def learning_wells(**config):
        return (plan_of(plates=plates(), **config).sides["brightfield"] == "train").sum() / 2

    assert learning_wells() > 28
    assert learning_wells(experiments={"brightfield": {"max_groups": 3}}) == 3


@pytest.mark.parametrize("imaged", [False, True])
def test_a_few_stained_wells_train_and_the_bare_ones_are_classified(imaged):
    stained = WELLS[::8]
    given = plates() | {"stained": {"well": stained}} if imaged else plates(stained)
    plan = plan_of(plates=given, **LABEL)
    assert plan.inventory.excluded.empty
    assert set(plan.fields["well"][plan.learning("brightfield")]) < set(stained)
    assert list(plan.screen.benchmarked) == ["brightfield"]
    assert plan.screen.has_trust
    assert set(WELLS) - set(stained) < set(folds_of(plan)["well"])


def test_stained_controls_are_not_all_spent_on_training():
    plan = plan_of(plates=plates(WELLS[:12]), effects={"control": {"kind": ["A"]}})
    assert not (plan.screen.for_effects & plan.screen.learnt).any()
    assert (plan.screen.for_effects & (plan.column("kind", "") == "A")).sum() >= 12


@pytest.mark.parametrize(("replicates", "sources"), [(2, ["stain"]), (3, ["stain", "brightfield"])])
def test_training_leaves_no_label_with_one_group(replicates, sources):
    given = plates()
    Path("map.csv").write_text("\n".join(["well,kind", *(f"{w},k{n // replicates}" for n, w in enumerate(WELLS))]))
    plan = plan_of(plates=given, **LABEL)
    groups = folds_of(plan).groupby("label")["group"].nunique()
    assert list(plan.screen.benchmarked) == sources
    assert len(groups) == 48 / replicates
    assert groups.min() == 2
    assert any("brightfield is not classified" in note for note in plan.notes) == (replicates == 2)


def test_a_plate_that_is_measured_again_is_not_new_to_a_saved_model():
    touch(*(f"plates/p__2026-01-02-Measurement 2/{incell(well, 1, BRIGHTFIELD)}" for well in WELLS[:3]))
    assert plan_of(predict=saved(wells=["A02"])).screen.learnt.tolist() == [False, True, False]


def test_a_saved_model_trains_nothing_and_is_not_scored_on_its_own_wells():
    plan = plan_of(plates=plates(), predict=saved(wells=WELLS[:5]), experiments={"organelles": True})
    assert list(plan.experiments) == ["brightfield"]
    assert not plan.learning("brightfield").any()
    assert set(plan.fields["well"][plan.tested("brightfield")]) == set(WELLS[5:])


def test_the_stained_plates_channels_may_stay_in_the_config():
    plan = plan_of(plates=plates(stained=[]) | {"channels": {"nuclei": "DAPI"}}, predict=saved())
    assert plan.screen.sources == ["brightfield"]


@pytest.mark.parametrize(
    ("card", "config", "message"),
    [
        ({"planes": 3}, {}, r"needs 3 focal planes of brightfield \(ch6\), and these fields have 2"),
        ({"planes": 2, "channels": ["TL-Brightfield - Cy5", BRIGHTFIELD]}, {}, "Cy3 in that order"),
        ({"planes": 2}, {"plates": {"pixel_size_um": 500}}, "4 times at most"),
        ({}, {"experiments": {"brightfield": {"start_from": "earlier"}}}, "Give one"),
        ({"planes": 2}, {"effects": {"control": {"kind": "A"}, "source": "stain"}}, "no field has nuclei from it"),
        ({"format_version": 99}, {}, "made by a newer topoplate"),
        ({"design": None}, {}, "is damaged"),
        ({}, {"results": "."}, "lies in this run's results|among the raw"),
        ({}, {"predict": {"model": "earlier/model.json"}}, 'Did you mean ".*earlier"'),
        ({"planes": 2}, {"effects": {"control": {"kind": "DMSO"}}}, "there are only: A, B, C, D"),
        ({"planes": 2}, {"effects": {"control": {"well": "A1"}}}, "name a layout column as effects.condition"),
        ({"planes": 2}, {"truth": {"rule": "outlines"}}, "Name them as truth.outlines"),
    ],
)
def test_what_does_not_fit_is_refused_before_any_job(card, config, message):
    given = plates([], (BRIGHTFIELD, "TL-Brightfield - Cy5"))
    with pytest.raises(UserError, match=message):
        plan_of(**{"plates": given, "predict": saved(**card)} | config)


def test_outlines_on_brightfield_serve_without_any_stain():
    touch(*(f"masks/{incell(well, 1, BRIGHTFIELD)[:-4]}_cp_masks.png" for well in WELLS[:6]))
    plan = plan_of(plates=plates(stained=[]), truth={"rule": "outlines", "outlines": "masks"})
    assert plan.experiments_to_run() == ["brightfield"]
    assert (plan.learning("brightfield") | plan.tested("brightfield")).sum() == 6
