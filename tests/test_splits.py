import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from helpers import incell, plan_of, touch
from topoplate.planning.splits import split_groups


def groups(count):
    return pd.Series([f"g{number}" for number in range(count)] * 3)


@given(st.integers(3, 60), st.integers(0, 1000))
def test_every_side_has_groups_and_no_group_has_two_sides(count, seed):
    sides = split_groups(groups(count), seed, 0.2, 0.1)
    assert set(sides) == {"train", "validation", "test"}
    assert (sides.groupby(groups(count)).nunique() == 1).all()


def test_shares_hold_and_new_groups_move_no_old_one():
    few, many = (split_groups(groups(count), 0, 0.2, 0.1)[:count] for count in (100, 3000))
    assert few.equals(many[:100])
    assert many.value_counts(normalize=True).round(1).to_dict() == {"train": 0.7, "test": 0.2, "validation": 0.1}


def test_the_rest_of_a_tested_group_is_never_trained_on():
    names = pd.Series(["a", "a", "b", "c", ""])
    sides = split_groups(names, 0, 0.2, 0.1, pd.Series([True, False, False, False, False]))
    assert list(sides[[0, 1, 4]]) == ["test", "unused", "unused"]
    assert set(sides[[2, 3]]) == {"train", "validation"}


def test_training_reads_no_test_field():
    channels = ("DAPI - DAPI", "TL-Brightfield - DAPI")
    touch(*(f"plates/{p}/{incell(w, 1, c)}" for p in "ab" for w in ("A01", "A02", "A03") for c in channels))
    plan = plan_of(split={"test": {"plate": ["b"]}})
    assert plan.plates(plan.learning("brightfield")) == ["a"]
    assert plan.plates(plan.tested("brightfield")) == ["b"]
    lone = plan_of(plates={"include": {"plate": ["a"], "well": ["A1"]}})
    assert lone.experiments_to_run() == []
    assert "is not run" in lone.notes[0]
