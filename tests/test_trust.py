"""Bias, agreement, paired differences, the signal's scales, and probabilities."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax
from sklearn.metrics import balanced_accuracy_score

from topoplate.classification.classifiers import CLASSIFIERS
from topoplate.classification.lessons import Lesson
from topoplate.classification.probabilities import decision_scores, fit_sharpness
from topoplate.classification.scores import paired_difference
from topoplate.classification.signal import parts_of, signal_table
from topoplate.classification.trial import Trial
from topoplate.screening.agreement import agreement
from topoplate.screening.bias import bias_table, paired_fields
from topoplate.stores import Record
from topoplate.topology.bands import EDGES, band_limits, band_vectors
from topoplate.topology.feature_sets import COLUMNS
from topoplate.topology.statistics import barcode_statistics


def test_a_planted_bias_is_found_where_it_is_and_learnt_wells_do_not_count():
    random = np.random.default_rng(0)
    stain = pd.DataFrame({"key": [f"w{n}" for n in range(60)], "nuclei": random.integers(80, 120, 60)})
    stain = stain.assign(source="stain", plate="p", plate_id="p", well=stain["key"], learnt=stain.index < 10)
    stain["area_px"] = 500 * stain["nuclei"]
    is_drug = stain.index % 2 == 1
    found = stain["nuclei"] * np.where(stain["learnt"], 9, np.where(is_drug, 0.8, 1)) + random.normal(0, 3, 60)
    fields = pd.concat([stain, stain.assign(source="brightfield", nuclei=found, area_px=550 * found)])
    conditions = pd.Series(np.where(is_drug, "drug", "DMSO"), pd.MultiIndex.from_frame(stain[["plate_id", "key"]]))
    bias = bias_table(paired_fields(fields), conditions, 0).set_index("name")
    for name, planted in {"all": -0.1, "p": -0.1, "drug": -0.2, "DMSO": 0}.items():
        assert bias.loc[name, "count_bias_low"] < planted < bias.loc[name, "count_bias_high"]
    assert bias.loc["drug", "count_bias_high"] < -0.18
    assert bias.loc["all", "wells"] == 50
    assert bias["area_bias"].to_numpy() == pytest.approx(0.1)


def test_agreement_has_known_answers():
    x, noise = stats.zscore(np.random.default_rng(0).normal(size=(2, 50)), axis=1)
    stain = pd.DataFrame({"same": x, "shifted": x, "doubled": x, "noisy": x, "constant": 0.1})
    table = agreement(stain, stain.assign(shifted=x + 1, doubled=2 * x, noisy=x + noise, constant=noise))
    assert table["correlation"][:4].tolist() == pytest.approx([1, 1, 1, stats.pearsonr(x, x + noise)[0]])
    assert table["concordance"][:3].tolist() == pytest.approx([1, 2 / 3, 4 / 5])
    assert table.iloc[4][["correlation", "concordance"]].isna().all()


def test_a_paired_difference_is_scikit_learns_and_nothing_against_itself():
    labels, first, second = np.random.default_rng(0).integers(3, size=(3, 90))
    samples = pd.DataFrame({"group": np.arange(90) // 3, "label": labels, "predicted": first})
    expected = balanced_accuracy_score(labels, first) - balanced_accuracy_score(labels, second)
    assert paired_difference(samples, pd.Series(second), 0)["difference"] == pytest.approx(expected)
    same = paired_difference(samples, pd.Series(first), 0)
    assert same["difference_low"] == same["difference_high"] == 0


@given(st.integers(0, 2**32 - 1), st.sampled_from(["contour", "shape"]))
def test_bands_share_out_every_bar(seed, filtration):
    bars = np.sort(np.random.default_rng(seed).uniform(0, 70, (seed % 9, 2)))
    totals = np.expm1(band_vectors(bars, band_limits(filtration, 9))).sum(axis=0)
    assert totals == pytest.approx([len(bars), len(bars), np.ptp(bars, axis=1).sum()])


def test_a_signal_is_traced_to_its_diagram_dimension_and_scale():
    random, labels = np.random.default_rng(0), np.arange(60) % 2
    records = []
    for label in labels:
        arrays = {f"{name}_h{h}": np.sort(random.uniform(0, 60, (5, 2))) for name in EDGES for h in (0, 1)}
        arrays["contour_h1"] = np.vstack([arrays["contour_h1"], *[(16, 21)] * (9 * label)])
        records.append(Record("", arrays))
    names = list(dict.fromkeys(column[: column.index("_h") + 3] for column in COLUMNS["topology"]))
    rows = [np.concatenate([barcode_statistics(record.arrays[name]) for name in names]) for record in records]
    counts = pd.DataFrame({"area_median": np.pi * 100 + random.normal(0, 0.01, 60)})
    parts = parts_of(enumerate(records), pd.DataFrame(rows, columns=COLUMNS["topology"]), counts)
    table = signal_table(Trial(labels, np.arange(60), 3), parts, counts.to_numpy())
    telling = table[table["alone"] > 0.9]
    assert telling[["diagram", "dimension", "band"]].to_numpy().tolist() == [["contour", "h1", b] for b in ("all", "3")]
    assert telling["end"].iloc[1] == pytest.approx(22.5, abs=0.01)
    assert (telling["difference_low"] > 0.2).all()


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("labels", [2, 3])
def test_probabilities_are_as_sure_as_they_are_right(name, labels):
    random, classifier = np.random.default_rng(0), CLASSIFIERS[name]
    codes = random.integers(labels, size=2300)
    values = random.normal(size=(2300, 8)) + 1.2 * np.eye(8)[codes]
    scores = decision_scores(Lesson(values[:300], codes[:300], values[300:]), classifier, classifier.values[0], seed=0)
    shares = softmax(fit_sharpness([(scores[:1000], codes[300:1300])], 1000) * scores[1000:], axis=1)
    right = shares.argmax(axis=1) == codes[1300:]
    assert right.mean() > 1 / labels + 0.15
    assert shares.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.05)
    assert right[shares.max(axis=1) > 0.8].mean() > 0.75 > right[shares.max(axis=1) < 0.6].mean()


def test_a_few_groups_without_a_mistake_give_no_certainty():
    scores = np.eye(2)[np.arange(8) % 2]
    assert softmax(fit_sharpness([(scores, np.arange(8) % 2)], 8) * scores[0]).max() == pytest.approx(0.9, abs=0.001)
