"""Slow answers that share nothing with the kernel.

Outcomes are ranked in exact rationals, probabilities are the plain double sum over binomial
masses, and the maximum comes from refining every peak of a dense grid.
"""

from fractions import Fraction
from math import comb

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy


def fisher_tail(tp, n_pos, fp, n_neg):
    called = tp + fp
    ways = sum(comb(n_pos, k) * comb(n_neg, called - k) for k in range(tp, min(n_pos, called) + 1))
    return Fraction(ways, comb(n_pos + n_neg, called))


def extremeness(tp, n_pos, tn, n_neg, ordering):
    fp = n_neg - tn
    difference = Fraction(tp, n_pos) - Fraction(fp, n_neg)
    if ordering == "boschloo":
        return -fisher_tail(tp, n_pos, fp, n_neg)
    if ordering == "z-pooled" and difference:
        pooled = Fraction(tp + fp, n_pos + n_neg)
        return difference * abs(difference) / (pooled * (1 - pooled))
    return difference


def ranks(n_pos, n_neg, ordering="balanced-accuracy"):
    """0 for the most extreme outcome; tied outcomes share a rank. Indexed [tp, tn]."""
    if ordering == "balanced-accuracy":
        keys = np.add.outer(np.arange(n_pos + 1) * n_neg, np.arange(n_neg + 1) * n_pos)
        return np.unique(-keys, return_inverse=True)[1].reshape(keys.shape)
    keys = [
        extremeness(tp, n_pos, tn, n_neg, ordering)
        for tp in range(n_pos + 1)
        for tn in range(n_neg + 1)
    ]
    rank = {key: position for position, key in enumerate(sorted(set(keys), reverse=True))}
    return np.array([rank[key] for key in keys]).reshape(n_pos + 1, n_neg + 1)


def log_binomial(n, rates):
    """Indexed [rate, count]."""
    k, q = np.arange(n + 1), np.atleast_1d(rates)[:, None]
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + xlogy(k, q) + xlogy(n - k, 1 - q)


def probability(region, sensitivity, specificity):
    """Of a boolean table [tp, tn], at each of the points."""
    tp = np.exp(log_binomial(region.shape[0] - 1, sensitivity))
    tn = np.exp(log_binomial(region.shape[1] - 1, specificity))
    return ((tp @ region) * tn).sum(1)


def null_points(angle, chance):
    low, high = max(0, 2 * chance - 1), min(1, 2 * chance)
    share = np.sin(angle / 2) ** 2
    return np.minimum(low + (high - low) * share, 1), np.maximum(high - (high - low) * share, 0)


def null_grid(examples, per_standard_error):
    """Angles from 0 to pi, with one more beyond each end, so that an end can be a peak."""
    cells = int(per_standard_error * np.pi * np.sqrt(examples))
    return np.arange(-1, cells + 2) * np.pi / cells


def peaks(angles, curves):
    """(curve, angle) at the vertex of the parabola through each local maximum that can win."""
    left, middle, right = curves[:, :-2], curves[:, 1:-1], curves[:, 2:]
    contender = middle >= curves.max(1, keepdims=True) - 1e-3
    with np.errstate(invalid="ignore"):
        bend = 2 * middle - left - right
    curve, node = np.nonzero(contender & (middle >= left) & (middle >= right) & (bend > 1e-12))
    shift = (right[curve, node] - left[curve, node]) / (2 * bend[curve, node])
    return curve, angles[node + 1] + shift * (angles[1] - angles[0])


def log_pvalue_table(n_pos, n_neg, chance=0.5, ordering="balanced-accuracy"):
    rank = ranks(n_pos, n_neg, ordering)
    order = np.argsort(rank, axis=None, kind="stable")
    tp, tn = np.unravel_index(order, rank.shape)
    last_of_rank = np.cumsum(np.bincount(rank.ravel())) - 1

    def tails(angles):
        sensitivity, specificity = null_points(angles, chance)
        joint = np.exp(log_binomial(n_pos, sensitivity))[:, tp]
        joint *= np.exp(log_binomial(n_neg, specificity))[:, tn]
        return np.log(np.maximum(np.cumsum(joint, axis=1)[:, last_of_rank].T, 1e-300))

    angles = null_grid(n_pos + n_neg, 150)
    curves = tails(angles)
    best = curves.max(1)
    curve, vertex = peaks(angles, curves)
    np.maximum.at(best, curve, tails(vertex)[curve, np.arange(len(curve))])
    return best[rank]


def log_likelihood(tp, n_pos, tn, n_neg, sensitivity, specificity):
    """Eq. 16, all in logarithms."""
    needed = tp * n_neg + (tn - np.arange(n_neg + 1)) * n_pos
    least_tp = np.clip(-(-needed // n_neg), 0, n_pos + 1)
    masses = np.pad(log_binomial(n_pos, sensitivity), [(0, 0), (0, 1)], constant_values=-np.inf)
    tails = np.logaddexp.accumulate(masses[:, ::-1], axis=1)[:, ::-1]
    return logsumexp(tails[:, least_tp] + log_binomial(n_neg, specificity), axis=1)


def log_pvalue(tp, n_pos, tn, n_neg, chance=0.5):
    """One larger table, under the default ordering."""

    def curve(angles):
        return log_likelihood(tp, n_pos, tn, n_neg, *null_points(angles, chance))

    angles = null_grid(n_pos + n_neg, 25)
    values = curve(angles)
    vertices = np.append(peaks(angles, values[None])[1], angles[values.argmax()])
    step = angles[1] - angles[0]
    return curve(np.add.outer(vertices, np.linspace(-0.02, 0.02, 101) * step).ravel()).max()


def assert_log_close(ours, expected, tolerance=1e-9):
    """Never below the oracle beyond its own rounding, and never far above it."""
    error = (ours - expected) / np.maximum(1, np.abs(expected))
    assert np.min(error) >= -1e-11
    assert np.max(error) <= tolerance


def random_tables(seed, count, largest):
    rng = np.random.default_rng(seed)
    n_pos, n_neg = np.exp(rng.uniform(0, np.log(largest), (2, count))).astype(int)
    return rng.integers(n_pos + 1), n_pos, rng.integers(n_neg + 1), n_neg
