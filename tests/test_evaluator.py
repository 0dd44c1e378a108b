import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from topoplate.classification import classifiers
from topoplate.classification.candidates import Problem
from topoplate.classification.classifiers import svm
from topoplate.classification.confounding import design_warnings
from topoplate.classification.convolutional import cnn, network_for
from topoplate.classification.evaluator import FeatureSet, evaluate
from topoplate.classification.scores import score, score_table
from topoplate.errors import UserError

ALL = ["logistic", "svm", "lightgbm", "xgboost"]


def wells(count=40, fields=4, signal=0.0, seed=0):
    """Each well has a random label, and a fingerprint that its fields share."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), fields)
    labels = random.permutation(np.arange(count) % 2)[groups]
    values = random.normal(size=(count, 10))[groups] + 0.2 * random.normal(size=(len(groups), 10))
    return values + signal * labels[:, None], labels, groups


def run(values, labels, groups, kinds=("logistic",), **options):
    return evaluate(
        {"f": FeatureSet(lambda: values, options.pop("transformer", None))}, labels, groups, kinds, **options
    )


def test_labels_drawn_at_random_per_well_score_at_chance():
    tables = pd.concat(score_table(run(*wells(60, seed=seed), ALL, threads=2), 0) for seed in range(4))
    assert tables.groupby(["features", "classifier"])["accuracy"].mean().between(0.38, 0.6).all()
    values, labels, groups = wells()
    leaky = score_table(run(values, labels, np.arange(len(groups)), ["svm"]), 0)
    assert leaky["accuracy"].iloc[0] > 0.95  # so the fingerprint is there to be found


def test_every_classifier_finds_a_real_signal_and_the_majority_does_not():
    table = score_table(run(*wells(signal=2), ALL), 0).set_index(["features", "classifier"])
    assert (table.drop("majority", level=0)["accuracy"] > 0.85).all()
    assert table.loc[("majority", "majority"), "balanced_accuracy"] == 0.5
    assert list(table.index[:2]) == [("selected", "selected"), ("f", "selected")]


def test_predictions_and_scores_equal_scikit_learns(monkeypatch):
    monkeypatch.setitem(classifiers.CLASSIFIERS, "svm", classifiers.Classifier(classifiers.svm, "C", (10,)))
    values, labels, groups = wells(signal=0.5)
    labels[groups < 6] = 2
    ours = run(values, labels, groups, ["svm"]).query("classifier == 'svm'")
    theirs = cross_val_predict(
        make_pipeline(StandardScaler(), SVC(C=10)), values, labels, cv=PredefinedSplit(ours["fold"])
    )
    assert ours["predicted"].astype(int).tolist() == theirs.tolist()
    scores = score_table(ours, 0).iloc[0]
    assert scores.balanced_accuracy == pytest.approx(balanced_accuracy_score(labels, theirs))
    assert scores.macro_f1 == pytest.approx(f1_score(labels, theirs, average="macro"))
    assert scores.accuracy_low < scores.accuracy < scores.accuracy_high


class Centre(TransformerMixin, BaseEstimator):
    def fit(self, values, _=None):
        self.centre_ = values.mean(axis=0)
        return self

    def transform(self, values):
        return np.abs(values - self.centre_)


@pytest.mark.parametrize("folds", [2, 5, "leave-one-out"])
def test_changed_test_samples_change_nothing_that_was_fitted_or_chosen(folds):
    values, labels, groups = wells(12, signal=0.7)
    before = run(values, labels, groups, ["logistic", "svm"], folds=folds, transformer=Centre())
    assert (before.groupby("group")["fold"].nunique() == 1).all()
    assert before["fold"].nunique() == (12 if folds == "leave-one-out" else folds)
    held_out = before[before["fold"] == 1].index.unique()
    witness, changed = held_out[0], values.copy()
    changed[held_out[1:]] = 1000
    after = run(changed, labels, groups, ["logistic", "svm"], folds=folds, transformer=Centre())
    assert before.loc[witness].equals(after.loc[witness])


def test_a_baseline_is_never_the_headline_and_threads_change_nothing():
    values, labels, groups = wells()
    sets = {"noise": FeatureSet(lambda: values), "answer": FeatureSet(lambda: labels[:, None], baseline=True)}
    one, two = (evaluate(sets, labels, groups, ["lightgbm", "xgboost"], threads=threads) for threads in (1, 2))
    assert one.equals(two)
    assert one.query("features == 'selected'")["chosen"].str.startswith("noise").all()


@pytest.mark.parametrize("count", [2, 3, 6])
def test_tiny_designs_and_constant_features_still_give_predictions(count):
    values, labels, groups = wells(count, 1)
    for features in (values, np.ones_like(values)):
        assert set(run(features, labels, groups, ALL).groupby(["features", "classifier"]).size()) == {count}
    with pytest.raises(UserError, match="none can be held out"):
        run(values, labels, np.zeros(count))


def test_the_cnn_is_the_dissertations():
    layers = list(network_for((2, 200), 3))
    assert [type(layer).__name__ for layer in layers[:3]] == ["Conv1d", "BatchNorm1d", "ReLU"]
    assert [(layer.out_channels, *layer.kernel_size, *layer.stride, *layer.padding) for layer in layers[:12:3]] == [
        (channels, 4, 2, 1) for channels in (4, 8, 16, 32)
    ]
    assert [layer.out_features for layer in layers if hasattr(layer, "out_features")] == [64, 3]


@pytest.mark.parametrize("shape", [(2, 155), (1, 32, 32)])
def test_a_cnn_learns_in_the_evaluator_whatever_the_threads(shape):
    _, labels, groups = wells(24)
    values = np.random.default_rng(0).normal(size=(len(labels), np.prod(shape))) + labels[:, None]
    values[:, :5] = 0
    one, two = (run(values, labels, groups, {"cnn": cnn(shape, 12)}, folds=2, threads=threads) for threads in (1, 2))
    assert one.equals(two)
    assert score_table(one, 0)["accuracy"].iloc[0] > 0.9


def test_the_svm_for_large_studies(monkeypatch):
    monkeypatch.setattr(classifiers, "MOST_FOR_EXACT_SVM", 10)
    with pytest.warns(UserWarning, match="n_components"):
        assert score_table(run(*wells(signal=2), ["svm"]), 0)["accuracy"].iloc[0] > 0.9


def test_intervals_cover_the_truth_though_fields_of_a_well_agree():
    covered = 0
    for seed in range(40):
        right = np.repeat(np.random.default_rng(seed).random(50) < 0.7, 8)
        rows = {"classifier": "c", "group": np.repeat(np.arange(50), 8), "fold": 1, "label": True, "predicted": right}
        scores = score_table(pd.DataFrame(rows), seed).iloc[0]
        covered += scores.accuracy_low <= 0.7 <= scores.accuracy_high
    assert covered >= 35


def test_a_label_that_coincides_with_plate_is_called_out():
    wells, plates = pd.Series(range(8)), pd.Series(list("aaaabbbb"))
    assert "coincides with the plate" in design_warnings(plates.str.upper(), wells, plates)[0]
    assert design_warnings(pd.Series(list("xyxyxyxy")), wells, plates) == []


def test_a_constant_answer_stays_at_chance_in_every_resample():
    predictions = pd.DataFrame(
        {"group": range(12), "label": ["rare"] * 2 + ["usual"] * 10, "predicted": "usual", "fold": 1}
    )
    scores = score(predictions, seed=0)
    assert (scores["balanced_accuracy_low"], scores["balanced_accuracy_high"]) == (0.5, 0.5)


def test_the_svm_is_scikit_learns():
    values, targets = np.random.default_rng(0).normal(size=(2300, 5)), np.arange(200) % 3
    ours, theirs = (own.fit(values[:200], targets) for own in (svm(10, Problem(200, 5, 0)), SVC(C=10, gamma="auto")))
    assert np.array_equal(ours.predict(values), theirs.predict(values))
    assert ours.decision_function(values) == pytest.approx(theirs.decision_function(values), abs=1e-6)
