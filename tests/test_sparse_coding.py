from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from sklearn.decomposition import sparse_encode

from topoplate.classification.lessons import Lesson
from topoplate.phases.sparse_coding import TopographicSparseCoding, all_codes, improving_atoms
from topoplate.phases.sparse_objective import Objective, squares


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def bumps(count=600):
    """A bump of random place and width: data with a continuum of causes."""
    places, widths = np.random.default_rng(0).uniform([0, 1], [54, 3], (count, 2)).T
    return np.exp(-0.5 * ((np.arange(54) - places[:, None]) / widths[:, None]) ** 2)


def test_groups_are_overlapping_squares_as_published():
    objective = Objective()
    assert (objective.sparsity, objective.decay, objective.bound, objective.groups.shape) == (0.1, 0.1, 1, (121, 121))
    assert np.argwhere(objective.groups[:, 1].reshape(11, 11)).tolist() == [[y, x] for y in range(3) for x in (1, 2, 3)]
    assert (objective.groups.sum(axis=1) == 9).all()


@given(st.integers(0, 1000), st.sampled_from([1, 3]), st.sampled_from([0, 0.1]))
def test_gradients_match_finite_differences(seed, group, reweighting):
    objective, random = Objective(4, group, reweighting=reweighting), np.random.default_rng(seed)
    atoms, codes, samples = (random.normal(0, 0.3, shape) for shape in ((16, 5), (3, 16), (3, 5)))
    by_codes = approx_fprime(codes.ravel(), lambda own: objective.value(atoms, own.reshape(3, 16), samples))
    by_atoms = approx_fprime(atoms.ravel(), lambda own: objective.value(own.reshape(16, 5), codes, samples))
    assert objective.code_gradient(atoms, codes, samples).ravel() == pytest.approx(by_codes, abs=1e-5)
    assert objective.atom_gradient(atoms, codes, samples).ravel() == pytest.approx(by_atoms, abs=1e-5)


@pytest.mark.parametrize("size", [0.5, 5])  # the second presses on the bound
def test_codes_are_as_good_as_a_general_solvers(size):
    objective, random = Objective(4), np.random.default_rng(0)
    atoms, sample = unit(random.normal(size=(16, 8))), size * unit(random.normal(size=(1, 8)))
    within = {"type": "ineq", "fun": lambda own: 1 - own @ own}
    theirs = minimize(
        lambda own: objective.value(atoms, own[None], sample), np.zeros(16), constraints=within, tol=1e-10
    )
    ours = objective.best_codes(atoms, sample, 60)
    assert objective.value(atoms, ours, sample) == pytest.approx(theirs.fun, rel=1e-3)
    assert squares(ours) <= 1 + 1e-6


def test_without_groups_it_is_the_lasso():
    random = np.random.default_rng(0)
    atoms, samples = unit(random.normal(size=(9, 12))), 0.7 * unit(random.normal(size=(5, 12)))
    ours = Objective(3, 1, smoothing=1e-10).best_codes(atoms, samples, 500)
    assert ours == pytest.approx(sparse_encode(samples, atoms, algorithm="lasso_lars", alpha=0.05), abs=3e-3)


def test_the_objective_falls():
    objective, samples = Objective(), unit(bumps()).astype(np.float32)
    rounds = islice(improving_atoms(objective, samples, 256, 0), 0, 31, 10)
    values = [objective.value(atoms, all_codes(objective, atoms, samples), samples) for atoms in rounds]
    assert (np.diff(values) < 0).all()
    assert values[-1] < 0.8 * values[0]


@pytest.mark.parametrize("group", [1, 2])
def test_planted_atoms_are_recovered(group):
    random = np.random.default_rng(0)
    planted = unit(random.normal(size=(9, 30)))
    samples = (random.normal(size=(1000, 9)) * (random.random((1000, 9)) < 0.15)) @ planted
    found = TopographicSparseCoding(side=3 * group, group=group, sparsity=0.5, rounds=150).fit(samples).components_
    assert np.abs(planted @ unit(found).T).max(axis=1).min() > 0.95


def test_neighbouring_atoms_are_more_alike_than_distant_ones_and_only_with_groups():
    def excess(group):
        atoms, shared = (
            unit(TopographicSparseCoding(group=group, rounds=200).fit(bumps()).components_),
            Objective().groups,
        )
        likeness, shared = np.abs(atoms @ atoms.T), shared @ shared.T
        return likeness[shared == 6].mean() / likeness[shared == 0].mean()

    assert excess(3) > 1.3 > 1.2 > excess(1)


def test_the_dictionary_is_learnt_from_the_training_rows_alone():
    values, labels, training = bumps(60), np.arange(60) % 2, np.arange(60) < 40
    changed = np.vstack([values[:50], 9 * values[50:]])
    first, second = (
        Lesson.within(own, labels, training, TopographicSparseCoding(rounds=5, supervision=1))
        for own in (values, changed)
    )
    assert np.array_equal(first.plain[0], second.plain[0])
    assert np.allclose(first.plain[1][:10], second.plain[1][:10])
