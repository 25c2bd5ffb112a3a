"""Power, rejection regions and sample sizes."""

import json

import numpy as np
import pytest

import imbstats
import oracle
from imbstats.cli import main

ORDERINGS = ["balanced-accuracy", "boschloo", "z-pooled", "posterior"]


def pvalues(n_pos, n_neg, ordering, chance=0.5):
    if ordering != "posterior":
        return imbstats.pvalue_table(n_pos, n_neg, ordering=ordering, chance=chance)
    tp, tn = np.ogrid[: n_pos + 1, : n_neg + 1]
    return imbstats.posterior_pvalue(tp, n_pos, tn, n_neg)


@pytest.mark.parametrize(
    ("ordering", "chance"), [*((name, 0.5) for name in ORDERINGS), (ORDERINGS[0], 0.7)]
)
@pytest.mark.parametrize("design", [(1, 1), (2, 5), (20, 20), (15, 35), (180, 20), (101, 7)])
def test_planning_agrees_with_enumeration(design, ordering, chance):
    n_pos, n_neg = design
    table = pvalues(*design, ordering, chance)
    scores = np.add.outer(np.arange(n_pos + 1) / n_pos, np.arange(n_neg + 1) / n_neg) / 2
    sensitivity, specificity = np.array([[0, 0.3, 0.65, 0.97, 1, 1], [1, 0.8, 0.65, 0.2, 0.1, 1]])
    null = oracle.null_points(np.linspace(0, np.pi, 4001), chance)
    for alpha in (1e-5, 0.01, 0.051, 0.31, 0.91):
        options = {"alpha": alpha, "chance": chance, "ordering": ordering}
        region = table <= alpha
        np.testing.assert_array_equal(imbstats.rejection_region(*design, **options), region)
        np.testing.assert_allclose(
            imbstats.power(sensitivity, n_pos, specificity, n_neg, **options),
            oracle.probability(region, sensitivity, specificity),
            atol=1e-12,
        )
        critical, size, least = imbstats.design_summary(*design, **options)
        np.testing.assert_allclose(critical, scores[region].min() if region.any() else np.nan)
        assert size == pytest.approx(oracle.probability(region, *null).max(), rel=1e-4)
        assert least == pytest.approx(table.min(), rel=1e-9)


def test_power_broadcasts_and_passes_on_missing_values():
    n_neg, alpha = np.array([[1], [20], [np.nan]]), [0.001, 0.05]
    power = imbstats.power(0.7, 180, 0.7, n_neg, alpha=alpha)
    expected = [[imbstats.power(0.7, 180, 0.7, n, alpha=a) for a in alpha] for n in (1, 20)]
    np.testing.assert_array_equal(power, [*expected, [np.nan] * 2])
    assert power[0, 0] == 0


@pytest.mark.parametrize("ordering", ORDERINGS)
@pytest.mark.parametrize(
    ("sensitivity", "specificity", "prevalence"),
    [(0.7, 0.7, 0.1), (0.6, 0.62, 0.5), (0.9, 0.4, 0.75), (0.99, 0.99, 0.3)],
)
def test_sample_size_follows_the_last_miss(sensitivity, specificity, prevalence, ordering):
    size = imbstats.sample_size(sensitivity, specificity, prevalence, ordering=ordering)
    found, share = min(size.n_pos, size.n_neg), min(prevalence, 1 - prevalence)
    rare = np.arange(1, 3 * found + 20)
    common = np.rint(rare * (1 - share) / share)
    n_pos, n_neg = (rare, common) if prevalence <= 0.5 else (common, rare)
    power = imbstats.power(sensitivity, n_pos, specificity, n_neg, ordering=ordering)
    assert found == np.max(rare[power < 0.8], initial=0) + 1
    assert size.power == power[found - 1]
    assert size.n == size.n_pos + size.n_neg == found + common[found - 1]


def test_sample_size_broadcasts():
    sizes = imbstats.sample_size([[0.7], [0.8]], 0.7, 0.2, power=[0.8, 0.9])
    assert sizes.n.shape == (2, 2)
    assert sizes.n[1, 0] == imbstats.sample_size(0.8, 0.7, 0.2).n


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: imbstats.power([0.5, 1.2], 9, 0.5, 9), "sensitivity must lie .* 1.2 at index 1"),
        (lambda: imbstats.power(0.5, 9, 0.5, 9, alpha=5), "alpha must lie strictly"),
        (lambda: imbstats.power(0.5, 10**8, 0.5, 9), "n_pos is too large"),
        (lambda: imbstats.power(0.5, 9, 0.5, 9, chance=0.6, ordering="posterior"), "must be 0.5"),
        (lambda: imbstats.rejection_region(10**5, 10**5), "too large"),
        (lambda: imbstats.sample_size(0.5, 0.5, 0.1), "must exceed chance"),
        (lambda: imbstats.sample_size(0.7, 0.7, 10), "prevalence must lie strictly"),
        (lambda: imbstats.sample_size(0.7, np.nan, 0.1), "specificity must not be missing"),
        (lambda: imbstats.sample_size(0.5, 0.5001, 0.5), "more than 1,000,000 examples"),
        (lambda: imbstats.sample_size(0.9, 0.9, 1e-9), "more than 1,000,000 examples"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_plan_command(capsys):
    classifier = ["--sensitivity", "0.7", "--specificity", "0.7"]
    assert main(["plan", *classifier, "--prevalence", "0.1", "--power", "0.9", "--json"]) == 0
    plan = json.loads(capsys.readouterr().out)
    assert (plan["n_pos"], plan["n_neg"], plan["power"]) == imbstats.sample_size(
        0.7, 0.7, 0.1, power=0.9
    )[1:]
    assert main(["plan", "--n-pos", "1", "--n-neg", "1"]) == 0
    assert "critical_balanced_accuracy  none\n" in capsys.readouterr().out
    assert main(["plan", *classifier]) == 1
    assert "give --n-pos and --n-neg" in capsys.readouterr().err
