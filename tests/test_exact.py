"""The exact test's values."""

import numpy as np
import pytest

import imbstats
import oracle
from oracle import random_tables

ORDERINGS = ["balanced-accuracy", "boschloo", "z-pooled"]
NULLS = [*((name, 0.5) for name in ORDERINGS), ("balanced-accuracy", 0.75)]


def log_table(n_pos, n_neg, **options):
    tp, tn = np.ogrid[: n_pos + 1, : n_neg + 1]
    return imbstats.log_pvalue(tp, n_pos, tn, n_neg, **options)


@pytest.mark.parametrize("n_pos", range(1, 26))
def test_every_outcome_of_every_small_design(n_pos):
    for n_neg in range(1, n_pos + 1):
        expected = oracle.log_pvalue_table(n_pos, n_neg)
        oracle.assert_log_close(log_table(n_pos, n_neg), expected)
        oracle.assert_log_close(log_table(n_neg, n_pos), expected.T)


@pytest.mark.parametrize("ordering", ORDERINGS[1:])
def test_every_outcome_under_the_other_orderings(ordering):
    designs = [(n_pos, n_neg) for n_pos in range(1, 13) for n_neg in range(1, 13)]
    for design in [*designs, (25, 25), (24, 25), (30, 15), (97, 13), (4, 150), (40, 40)]:
        expected = oracle.log_pvalue_table(*design, ordering=ordering)
        oracle.assert_log_close(log_table(*design, ordering=ordering), expected)


@pytest.mark.parametrize("chance", [0.001, 0.2, 0.45, 0.500001, 0.6, 0.8, 0.97])
def test_every_outcome_at_other_chance_levels(chance):
    for design in [(1, 1), (2, 7), (12, 12), (17, 5), (20, 19), (3, 60)]:
        expected = oracle.log_pvalue_table(*design, chance=chance)
        oracle.assert_log_close(log_table(*design, chance=chance), expected)


@pytest.mark.parametrize("seed", range(40))
def test_rare_class_designs(seed):
    rng = np.random.default_rng(seed)
    n_pos, n_neg = rng.integers(100, 700), rng.integers(1, 20)
    chance = 0.5 if seed % 2 else rng.uniform(0.2, 0.9)
    table = (rng.binomial(n_pos, 0.7), n_pos, rng.binomial(n_neg, 0.7), n_neg)
    expected = oracle.log_pvalue(*table, chance)
    oracle.assert_log_close(imbstats.log_pvalue(*table, chance=chance), expected)


@pytest.mark.parametrize(
    ("table", "chance"),
    [((1190, 1200, 780, 800), 0.5), ((1000, 1200, 700, 800), 0.3), ((1499, 1500, 399, 400), 0.01)],
)
def test_p_values_that_underflow(table, chance):
    expected = oracle.log_pvalue(*table, chance)
    assert expected < -750
    oracle.assert_log_close(imbstats.log_pvalue(*table, chance=chance), expected)


@pytest.mark.parametrize("ordering", ORDERINGS[1:])
def test_a_tiny_p_value_under_the_other_orderings(ordering):
    n_pos, n_neg, tp, tn = 3000, 40, 2999, 39
    observed = oracle.extremeness(tp, n_pos, tn, n_neg, ordering)
    region = np.zeros((n_pos + 1, n_neg + 1), bool)
    for hits, correct in np.ndindex(8, 8):
        outcome = (n_pos - hits, n_pos, n_neg - correct, n_neg)
        region[outcome[::2]] = oracle.extremeness(*outcome, ordering) >= observed
    assert not region[-8].any()
    assert not region[:, -8].any()
    result = imbstats.exact_test(tp, n_pos, tn, n_neg, ordering=ordering)
    null = np.append(np.linspace(0.9, 1, 500), result.null_sensitivity)
    oracle.assert_log_close(
        result.log_pvalue, np.log(oracle.probability(region, null, 1 - null).max())
    )


@pytest.mark.parametrize("seed", range(6))
def test_deep_tails_of_large_tables_match_the_full_sum(seed):
    rng = np.random.default_rng(seed)
    n_pos, n_neg, chance = rng.integers(10**5), rng.integers(10**4), rng.choice([0.5, 0.3])
    table = (rng.binomial(n_pos, 0.8), n_pos, rng.binomial(n_neg, 0.7), n_neg)
    result = imbstats.exact_test(*table, chance=chance)
    sensitivity = result.null_sensitivity + np.linspace(-0.01, 0.01, 21)
    sensitivity = np.clip(sensitivity, 0, 2 * chance)
    expected = oracle.log_likelihood(*table, sensitivity, 2 * chance - sensitivity).max()
    oracle.assert_log_close(result.log_pvalue, expected)


@pytest.mark.parametrize(
    ("table", "ordering", "expected"),
    [
        ((160, 299, 5, 6), "balanced-accuracy", 0.0528624),
        ((186, 271, 6, 6), "balanced-accuracy", 0.000522703),
        ((199, 500, 9, 10), "balanced-accuracy", 0.0374498),
        ((11, 20, 16, 20), "balanced-accuracy", 0.0192387),
        ((13, 20, 14, 20), "balanced-accuracy", 0.0192387),
        ((375, 500, 7, 10), "z-pooled", 0.0383568),
    ],
)
def test_tables_with_a_hidden_peak_or_a_tie(table, ordering, expected):
    assert imbstats.pvalue(*table, ordering=ordering) == pytest.approx(expected, rel=3e-6)


@pytest.mark.parametrize("ordering", ORDERINGS)
@pytest.mark.parametrize(("n_pos", "n_neg"), [(600, 600), (10**6, 3), (700_001, 299_999)])
def test_a_perfect_classifier_has_a_closed_form(n_pos, n_neg, ordering):
    total = n_pos + n_neg
    expected = n_pos * np.log1p(-n_neg / total) + n_neg * np.log(n_neg / total)
    ours = imbstats.log_pvalue(n_pos, n_pos, n_neg, n_neg, ordering=ordering)
    oracle.assert_log_close(ours, expected)


def test_a_huge_table_approaches_the_normal_limit():
    n_pos, n_neg = 70_000_001, 30_000_000
    recall = 0.5 + 2 * np.sqrt(1 / n_pos + 1 / n_neg) / 4
    p = imbstats.pvalue(round(recall * n_pos), n_pos, round(recall * n_neg), n_neg)
    assert p == pytest.approx(0.02275, rel=1e-3)


@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
@pytest.mark.parametrize(("ordering", "chance"), NULLS)
@pytest.mark.parametrize("design", [(20, 20), (35, 15), (180, 20), (6, 299)])
def test_type_i_error_never_exceeds_alpha(design, ordering, chance, alternative):
    table = imbstats.pvalue_table(
        *design, chance=chance, alternative=alternative, ordering=ordering
    )
    null = oracle.null_points(np.linspace(0, np.pi, 1001), chance)
    for alpha in (1e-4, 0.01, 0.05, 0.1, 0.5):
        assert oracle.probability(table <= alpha, *null).max() <= alpha


@pytest.mark.parametrize("ordering", ORDERINGS)
def test_one_more_correct_prediction_never_raises_p(ordering):
    tp, n_pos, tn, n_neg = random_tables(1, 2000, 3000)
    log_p = imbstats.log_pvalue(tp, n_pos, tn, n_neg, ordering=ordering)
    for more in [(np.minimum(tp + 1, n_pos), tn), (tp, np.minimum(tn + 1, n_neg))]:
        better = imbstats.log_pvalue(more[0], n_pos, more[1], n_neg, ordering=ordering)
        assert np.all(better <= log_p + 1e-10 * np.maximum(1, -log_p))


def test_a_higher_chance_level_never_lowers_p():
    chance = np.linspace(0.01, 0.99, 25)[:, None]
    log_p = imbstats.log_pvalue(*random_tables(2, 200, 1000), chance=chance)
    assert np.all(np.diff(log_p, axis=0) >= -1e-10)


@pytest.mark.parametrize("ordering", ORDERINGS)
def test_swapping_the_classes_changes_nothing(ordering):
    tp, n_pos, tn, n_neg = random_tables(3, 2000, 3000)
    np.testing.assert_array_equal(
        imbstats.log_pvalue(tp, n_pos, tn, n_neg, ordering=ordering),
        imbstats.log_pvalue(tn, n_neg, tp, n_pos, ordering=ordering),
    )


@pytest.mark.parametrize(("ordering", "chance"), NULLS)
def test_alternatives(ordering, chance):
    tp, n_pos, tn, n_neg = table = random_tables(4, 3000, 100)
    greater, less, both = (
        imbstats.pvalue(*table, chance=chance, alternative=side, ordering=ordering)
        for side in ("greater", "less", "two-sided")
    )
    opposite = imbstats.pvalue(
        n_pos - tp, n_pos, n_neg - tn, n_neg, chance=1 - chance, ordering=ordering
    )
    np.testing.assert_allclose(less, opposite, rtol=1e-12)
    np.testing.assert_allclose(both, np.minimum(1, 2 * np.minimum(greater, less)), rtol=1e-12)


@pytest.mark.parametrize("alternative", ["greater", "less"])
@pytest.mark.parametrize("chance", [0.3, 0.5, 0.8])
def test_the_result_says_where_the_maximum_lies(chance, alternative):
    for tp, n_pos, tn, n_neg in zip(*random_tables(5, 40, 60), strict=True):
        result = imbstats.exact_test(tp, n_pos, tn, n_neg, chance=chance, alternative=alternative)
        rank = oracle.ranks(n_pos, n_neg)
        region = rank <= rank[tp, tn] if alternative == "greater" else rank >= rank[tp, tn]
        point = (result.null_sensitivity, result.null_specificity)
        assert result.statistic == pytest.approx((tp / n_pos + tn / n_neg) / 2)
        assert sum(point) / 2 == pytest.approx(chance)
        assert oracle.probability(region, *point)[0] == pytest.approx(result.pvalue, rel=1e-9)
