from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from topoplate.effects import permutation
from topoplate.effects.hits import hit_table, well_distances
from topoplate.effects.landscapes import mean_landscapes
from topoplate.effects.normalisation import normalised
from topoplate.effects.permutation import Plate, p_value
from topoplate.effects.wells import Contrast, comparable_fields, well_means
from topoplate.errors import UserError

LEVELS = ["plate", "well", "condition", "control"]


def screen(random, conditions=20, plates=3, controls=6, features=30, shifts=()):
    """Each plate has its own offsets and scales, and the features are correlated and heavy-tailed."""
    names = ["control"] * controls + [f"c{number}" for number in range(conditions)]
    rows = [(f"p{plate}", f"w{n}", name, name == "control") for plate in range(plates) for n, name in enumerate(names)]
    values = random.standard_t(4, (plates, len(names), features)) + random.normal(size=(plates, len(names), 1))
    values[:, controls : controls + len(shifts), : features // 2] += np.array(shifts)[:, None]
    values = values * random.lognormal(0, 0.3, (plates, 1, features)) + random.normal(0, 9, (plates, 1, features))
    return pd.DataFrame(values.reshape(-1, features), pd.MultiIndex.from_tuples(rows, names=LEVELS)).add_prefix("f")


def hits_in(wells):
    return hit_table(normalised(wells), pd.DataFrame({"count": 50.0}, wells.index), 0.05, 0)


def test_on_null_screens_false_positives_come_at_the_stated_rate():
    tables = [hits_in(screen(np.random.default_rng(seed), conditions=10)) for seed in range(100)]
    p = np.array([table["p"] for table in tables])
    assert (p <= 0.05).mean() == pytest.approx(0.05, abs=0.02)
    assert (p <= 0.5).mean() == pytest.approx(0.5, abs=0.06)
    assert np.mean([table["hit"].any() for table in tables]) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(tables))


def test_fields_of_one_well_and_uneven_plates_make_no_hits():
    """Wells have a fingerprint, and the condition lies mostly on the plate with the highest values."""
    rows = [
        (plate, f"A{well:02d}", field, "drug" if well <= treated else "DMSO")
        for plate, treated in (("low", 1), ("high", 6))
        for well in range(1, 9)
        for field in range(10)
    ]
    fields = pd.DataFrame(rows, columns=["plate", "well", "field", "compound"])
    usable, contrast = pd.Series(True, fields.index), Contrast({"compound": ["dmso"]}, ["compound"], {})
    compared, p = comparable_fields(fields, usable, contrast), []
    for random in map(np.random.default_rng, range(100)):
        values = random.normal(size=(16, 5)).repeat(10, axis=0) + random.normal(0, 0.1, (160, 5))
        values[fields["plate"] == "high"] += 20
        p.append(hits_in(well_means(compared, pd.DataFrame(values)))["p"].item())
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_planted_effects_are_found_and_ranked():
    table = hits_in(screen(np.random.default_rng(0), plates=4, controls=10, shifts=(4, 8)))
    assert table["condition"][table["hit"]].tolist() == ["c1", "c0"]
    assert table["q"].to_numpy() == pytest.approx(stats.false_discovery_control(table["p"]))
    rest = table[2:]
    assert (rest["distance"] / rest["distance_by_chance"]).median() == pytest.approx(1, abs=0.15)


def test_one_feature_on_one_plate_is_scipys_test():
    treated, controls = np.random.default_rng(1).normal([[1], [0]], 1, (2, 6))
    theirs = stats.permutation_test(
        (treated, controls), lambda a, b: abs(a.mean() - b.mean()), alternative="greater", vectorized=False
    )
    assert p_value([Plate(treated[:, None], controls[:, None])], 0, None) == pytest.approx(theirs.pvalue)


def test_enumerated_and_drawn_arrangements_agree_with_a_slow_count(monkeypatch):
    random = np.random.default_rng(3)
    plates = [Plate(random.normal(0.3, 1, (k, 20)), random.normal(size=(m, 20))) for k, m in ((2, 4), (1, 3))]
    pools = [stats.zscore(np.vstack(plate)) for plate in plates]

    def statistic(choices):
        shifts = (
            pool[list(own)].mean(0) - np.delete(pool, own, 0).mean(0) for pool, own in zip(pools, choices, strict=True)
        )
        return np.linalg.norm(np.average(list(shifts), axis=0, weights=[8 / 6, 3 / 4]))

    every = [statistic(choices) for choices in product(combinations(range(6), 2), combinations(range(4), 1))]
    exact = np.mean(np.array(every) >= every[0])
    assert p_value(plates, 0, None) == pytest.approx(exact)
    monkeypatch.setattr(permutation, "MOST_ENUMERATED", 0)
    assert np.mean([p_value(plates, 10_000, random) for _ in range(20)]) == pytest.approx(exact, rel=0.08)


def test_a_plates_offset_changes_nothing_and_constant_features_are_dropped():
    wells = screen(np.random.default_rng(0))
    moved = wells.assign(constant=0.1)
    moved.loc["p1"] = moved.loc["p1"].to_numpy() + 1000
    pd.testing.assert_frame_equal(normalised(moved), normalised(wells))
    assert np.abs(normalised(wells).xs(True, level="control").groupby("plate").mean()).max(axis=None) < 1e-9


def test_one_odd_value_of_a_flat_feature_makes_no_distance():
    wells = screen(np.random.default_rng(0), conditions=60).assign(flat=0.1)
    wells.iloc[9, -1] = 0.15
    before, after = (
        hits_in(own).set_index("condition")["distance"]["c3"] for own in (wells.drop(columns="flat"), wells)
    )
    assert after < 1.5 * before


def test_the_least_p_is_what_an_endless_effect_reaches():
    for controls in (3, 5):
        values = np.append([1e9] * 3, np.zeros(controls))[:, None] + np.arange(3 + controls)[:, None]
        plates = [Plate(values[:3], values[3:])]
        assert permutation.least_p(plates, 10_000) == p_value(plates, 0, None)


def test_one_control_to_a_plate_and_identical_wells_give_numbers():
    wells = screen(np.random.default_rng(0), controls=1)
    assert np.isfinite(hits_in(wells)[["distance", "p", "q"]]).all(axis=None)
    assert set(hits_in(wells)["least_p"]) == {1 / 4}
    assert set(hits_in(0 * wells)["p"]) == {1}
    assert well_distances(normalised(wells)).xs(False, level="control").notna().all()


def test_landscape_bands_are_students_intervals():
    wells = screen(np.random.default_rng(0), conditions=1, plates=1, features=2)
    wells.columns = ["contour_h0_landscape_1_199", "contour_h0_landscape_2_199"]
    control = mean_landscapes(wells, 40, "µm").set_index("condition").loc["control"]
    values = wells.iloc[:6, 0]
    assert (control.low, control.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (control.radius, control.dimension, control.wells) == (40, "h0", 6)


def test_conditions_join_columns_and_need_controls_on_their_plate():
    rows = [("a", "A01", "DMSO", "0"), ("a", "A02", "x", "1"), ("a", "A03", "", "1"), ("b", "A01", "x", "2")]
    fields = pd.DataFrame(rows, columns=["plate", "well", "compound", "dose"])
    contrast, usable = Contrast({"compound": ["DMSO"]}, ["compound", "dose"], {}), pd.Series(True, fields.index)
    assert comparable_fields(fields, usable, contrast)["condition"].tolist() == ["control", "x, 1"]
    with pytest.raises(UserError, match="No plate has both"):
        comparable_fields(fields, fields["well"] == "A01", contrast)
