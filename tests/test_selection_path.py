"""The path solver, against solvers and formulas that share nothing with it."""

import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, xlogy
from sklearn.exceptions import ConvergenceWarning

from imbstats.selection import logistic_path


def make_data(n, p, *, shared=0.0, shift=0.8, n_pos=None, seed=0):
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - shared) * rng.normal(size=(n, p)) + np.sqrt(shared) * rng.normal(size=(n, 1))
    y = np.arange(n) < (n_pos or n // 10)
    X[y, :10] += shift
    return X, y


def standardise(X):
    deviation = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    return (X - X.mean(axis=0)) / deviation


def objectives(X, y, path, l1_ratio):
    predictor = path.coef @ X.T + path.intercept[:, None]
    loss = np.logaddexp(0, np.where(y, -predictor, predictor)).mean(axis=1)
    beta = path.coef * X.std(axis=0)
    penalty = l1_ratio * abs(beta).sum(axis=1) + (1 - l1_ratio) / 2 * (beta**2).sum(axis=1)
    return loss + path.penalties * penalty


def reference_minimum(X, y, penalty, l1_ratio):
    """L-BFGS-B from zero, on the positive and negative parts of the coefficients."""
    Z, l1, l2 = standardise(X), penalty * l1_ratio, penalty * (1 - l1_ratio)

    def objective(parts, columns):
        beta = np.subtract(*np.split(parts[1:], 2))
        predictor = columns @ beta + parts[0]
        error = (expit(predictor) - y) / len(y)
        slope = error @ columns + l2 * beta
        loss = np.mean(np.logaddexp(0, predictor) - y * predictor)
        value = loss + l1 * parts[1:].sum() + l2 / 2 * beta @ beta
        return value, np.r_[error.sum(), l1 + slope, l1 - slope]

    # Columns are added until none outside violates the conditions of optimality.
    used, pull = np.zeros(Z.shape[1], bool), abs(y @ Z)
    while True:
        used[np.argsort(-pull)[:150]] = True
        columns, size = Z[:, used], 2 * used.sum()
        best = minimize(
            objective,
            np.zeros(1 + size),
            args=(columns,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None)] + [(0, None)] * size,
            options={"ftol": 1e-13, "gtol": 1e-10},
        )
        residual = y - expit(columns @ np.subtract(*np.split(best.x[1:], 2)) + best.x[0])
        pull = np.where(used, 0, abs(residual @ Z) / len(y))
        if pull.max() <= l1:
            return best.fun


def dual_values(X, y, path, l1_ratio):
    """Lower bounds on the minima, by weak duality: they hold whatever `path` is."""
    residuals = y - expit(path.coef @ X.T + path.intercept[:, None])
    gain = residuals[:, y].sum(axis=1, keepdims=True) / -residuals[:, ~y].sum(axis=1, keepdims=True)
    residuals *= np.where(y, np.minimum(1, 1 / gain), np.minimum(1, gain))
    pulls = abs(residuals @ standardise(X)) / len(y)
    l1 = path.penalties[:, None] * l1_ratio
    if l1_ratio == 1:
        residuals *= l1 / np.maximum(l1, pulls.max(axis=1, keepdims=True))
        conjugate = 0
    else:
        excess = (np.maximum(pulls - l1, 0) ** 2).sum(axis=1)
        conjugate = excess / (2 * path.penalties * (1 - l1_ratio))
    q = abs(residuals)
    return -(xlogy(q, q) + xlogy(1 - q, 1 - q)).mean(axis=1) - conjugate


def assert_optimal(X, y, l1_ratio, **options):
    path = logistic_path(X, y, l1_ratio=l1_ratio, **options)
    tight = logistic_path(X, y, l1_ratio=l1_ratio, penalties=path.penalties, tol=1e-9)
    excess = objectives(X, y, path, l1_ratio) / dual_values(X, y, tight, l1_ratio) - 1
    assert excess.min() > -1e-9
    assert excess.max() < 1e-4
    assert (excess <= path.gap + 2e-6).all()


@pytest.mark.parametrize(("n", "p"), [(200, 200), (200, 2000), (1000, 500), (120, 10_000)])
def test_objectives_match_an_independent_solver(n, p):
    X, y = make_data(n, p)
    path = logistic_path(X, y)
    ours = objectives(X, y, path, 0.5)
    for step in (10, 55, 99):
        minimum = reference_minimum(X, y, path.penalties[step], 0.5)
        assert ours[step] == pytest.approx(minimum, rel=1e-4)
    assert_optimal(X, y, 0.5)


def awkward_data(seed):
    rng = np.random.default_rng(seed)
    n, p = int(rng.integers(8, 130)), int(rng.integers(1, 70))
    shared, shift = rng.choice([0, 0.5, 0.99]), rng.choice([0, 1, 20])
    X, y = make_data(n, p, shared=shared, shift=shift, n_pos=rng.integers(1, n // 2), seed=seed)
    X = [X, np.exp(2 * X.clip(max=5)), (X > 1) * 1.0, X / rng.normal(size=X.shape)][seed % 4]
    return np.c_[X, X[:, : seed % 3], np.full(n, 0.1), rng.normal(size=n)], y


@pytest.mark.parametrize("l1_ratio", [0.01, 0.5, 0.95, 1])
def test_awkward_problems_are_solved(l1_ratio):
    for seed in range(24):
        assert_optimal(*awkward_data(seed), l1_ratio, n_penalties=[100, 7][seed % 5 == 0])


def test_perfect_separation_far_down_the_path():
    assert_optimal(*make_data(102, 20, shift=10, n_pos=2), 0.5, min_penalty_ratio=1e-6)


def test_path_starts_where_the_first_variable_enters():
    X, y = make_data(90, 31)
    path = logistic_path(X, y, l1_ratio=0.3)
    largest = abs(y @ standardise(X)).max() / len(y) / 0.3
    np.testing.assert_allclose(path.penalties, np.geomspace(largest, largest / 100, 100), rtol=1e-6)
    assert not path.coef[0].any()
    assert expit(path.intercept[0]) == pytest.approx(0.1)
    assert path.coef[1].any()


def test_penalties_above_the_largest_select_nothing():
    X, y = make_data(90, 31)
    path = logistic_path(X, y, penalties=[1e300, 5, 0.01])
    assert path.coef.any(axis=1).tolist() == [False, False, True]
    minimum = reference_minimum(X, y, 0.01, 0.5)
    assert objectives(X, y, path, 0.5)[2] == pytest.approx(minimum, rel=1e-4)


@pytest.mark.parametrize(("scale", "offset"), [(1e200, 0), (1e-200, 0), (1, 1e7)])
def test_units_do_not_matter(scale, offset):
    X, y = make_data(60, 13)
    plain, moved = (logistic_path(Z, y, tol=1e-12) for Z in (X, X * scale + offset))
    np.testing.assert_allclose(moved.coef * scale, plain.coef, atol=1e-4)


def test_constant_columns_stay_out_and_duplicates_share():
    X, y = make_data(60, 5, shift=2)
    coef = logistic_path(np.c_[X, X[:, 0], np.full(60, 0.1)], y).coef
    np.testing.assert_allclose(coef[:, 0], coef[:, 5], rtol=1e-4)
    assert coef[-1, 0] > 0
    assert not coef[:, 6].any()
    assert not logistic_path(np.ones((60, 3)), y).coef.any()


def test_second_class_is_modelled_and_result_pickles():
    path = pickle.loads(pickle.dumps(logistic_path([[0], [1], [2], [3]], list("bbaa"))))
    assert path.classes.tolist() == ["a", "b"]
    assert path.coef[-1, 0] < 0


def test_no_convergence_is_reported():
    with pytest.warns(ConvergenceWarning, match="did not converge in 1 iterations"):
        path = logistic_path(*make_data(60, 40), n_penalties=5, max_iter=1)
    assert path.gap.max() > 1e-4


@pytest.mark.parametrize("penalties", [[], [1, 2], [1, 0], [np.nan], [np.inf, 1], [[1]]])
def test_bad_penalties(penalties):
    with pytest.raises(ValueError, match="penalties must be"):
        logistic_path(*make_data(20, 2), penalties=penalties)


def test_oversized_result_is_refused():
    with pytest.raises(ValueError, match="over 2 GB"):
        logistic_path(np.broadcast_to(0.0, (1000, 5_000_000)), np.arange(1000) % 2)
