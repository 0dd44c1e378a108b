import re
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import incell, plan_of, touch
from topoplate.config import schema
from topoplate.errors import UserError
from topoplate.figures.latex import latex_table
from topoplate.paper.exhibits import MAKERS
from topoplate.paper.three_points import cech_value
from topoplate.planning.exhibits import KINDS, exhibits_in


@pytest.fixture(autouse=True)
def plates(in_own_folder):
    wells = [f"{row}{column:02d}" for row in "ABCD" for column in range(1, 13)]
    touch(
        *(f"plates/{incell(well, 1, channel)}" for well in wells for channel in ("DAPI - DAPI", "TL-Brightfield - x"))
    )
    Path("map.csv").write_text("well,kind\n" + "\n".join(f"{well},{'xy'[well > 'C']}" for well in wells))


def test_the_schema_the_plan_and_the_makers_know_the_same_kinds():
    entry = schema()["properties"]["paper"]["properties"]["plates"]["additionalProperties"]["properties"]
    assert set(entry["kind"]["enum"]) == set(KINDS) == set(MAKERS)


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [
        ("table_1", {"kind": "barcode"}, 'must start "figure_"'),
        ("figure_1", {"kind": "barcode"}, "which needs: points"),
        ("figure_1", {"kind": "channels", "count": 20}, "has no use for: count"),
        ("figure_1", {"kind": "ious", "experiment": "brightfeld"}, 'Did you mean "brightfield"'),
        ("figure_1", {"kind": "iou_example", "truth": ["01"], "prediction": ["011"]}, "of one size"),
        ("table_1", {"kind": "accuracies", "features": ["giotto"], "classifiers": ["svm"]}, "names giotto"),
    ],
)
def test_a_mistaken_entry_is_refused_by_name(name, entry, message):
    with pytest.raises(UserError, match=f"paper.plates.{name} .*{re.escape(message)}"):
        exhibits_in(plan_of(paper={"plates": {name: entry}}))


def test_an_experiment_learns_from_some_types_and_is_tested_on_each():
    settings = {"train_on": {"kind": ["x"]}, "per": "kind", "max_fields": 5, "max_test_fields": 2}
    plan = plan_of(plates={"layout": "map.csv"}, experiments={"brightfield": settings}, split={"test_share": 0.4})
    counts = pd.crosstab(plan.sides["brightfield"], plan.column("kind", ""))
    assert counts.loc[["train", "test"]].to_numpy().tolist() == [[5, 0], [2, 2]]
    assert counts.loc["validation", "y"] == 0


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=3, unique=True))
def test_a_cech_value_is_the_radius_of_the_smallest_disc(points):
    assert cech_value(np.array(points, float)) == pytest.approx(cv2.minEnclosingCircle(np.float32(points))[1], abs=2e-3)


def test_text_stays_text_in_latex():
    text = latex_table(pd.DataFrame({"a_b": [r"\input{x} 5% & $"], "n": [np.nan]}), "#1", "table_1")
    assert r"\textbackslash{}input\{x\} 5\% \& \$ & -- \\" in text
    assert r"a\_b & n" in text
    assert r"\caption{\#1}" in text
