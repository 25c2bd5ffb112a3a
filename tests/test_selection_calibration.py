"""The calibrated threshold keeps noise out and lets signal in."""

import numpy as np
import pytest

from imbstats.selection import SRLRS


def selections(repeats, *, n=100, p=45, n_pos=10, shared=0.0, shift=0.0, binary=False, **options):
    """What is selected in each of many data sets, where only the first 3 columns can matter."""
    supports = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        blocks = rng.normal(size=(n, p))[:, (np.arange(p) + 11) // 14]
        X = np.sqrt(shared) * blocks + np.sqrt(1 - shared) * rng.normal(size=(n, p))
        y = np.arange(n) < n_pos
        X[y, :3] += shift
        selector = SRLRS(random_state=seed, **options).fit(X > 1 if binary else X, y)
        supports.append(selector.get_support())
    return np.array(supports)


QUICK = {"n_subsamples": 20, "n_penalties": 25}


def test_defaults_select_at_most_one_noise_variable_on_average():
    assert selections(30).sum(axis=1).mean() <= 1


@pytest.mark.parametrize("shift", [0, 1.5])
@pytest.mark.parametrize(
    "options",
    [{}, {"shared": 0.9}, {"n": 255, "n_pos": 5}, {"binary": True}, {"subsampling": "halves"}],
    ids=str,
)
def test_at_most_one_false_selection_on_average(options, shift):
    supports = selections(60, shift=shift, **options, **QUICK)
    assert supports[:, 3 if shift else 0 :].sum(axis=1).mean() <= 1


def test_a_small_allowance_holds_for_the_luckiest_column():
    assert selections(200, p=20, max_false_selections=0.1, **QUICK).sum(axis=1).mean() <= 0.1


def test_a_larger_allowance_is_used():
    assert 1 < selections(40, max_false_selections=5, **QUICK).sum(axis=1).mean() <= 5


def test_strong_variables_are_found_with_defaults():
    assert selections(5, n=200, p=200, n_pos=20, shift=2)[:, :3].all()


def test_entry_points_decide_when_decoys_reach_frequency_one():
    supports = selections(40, n=200, p=100, n_pos=20, shift=1.5, n_subsamples=1)
    assert supports[:, :3].mean() > 0.9
    assert supports[:, 3:].sum(axis=1).mean() <= 1


def test_a_variable_that_helps_only_beside_another_is_found():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 30)), np.arange(2000) < 250
    X[:, 1] -= np.where(y, X[y, 1].mean(), X[~y, 1].mean())
    X[:, 0] = X[:, 1] + 0.5 * X[:, 0] + y
    fitted = SRLRS(random_state=0).fit(X, y)
    assert abs(np.corrcoef(X[:, 1], y)[0, 1]) < 1e-12
    assert fitted.min_entry_point_ > 0
    assert fitted.get_support()[:2].all()
