"""Hunt for a missed maximum: compare p-values with a far denser search.

Small designs are searched in NumPy, for all their outcomes at once. Large tables are searched
through `imbstats.likelihood`. A miss is a point of the null with a likelihood above the p-value.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval
from scipy import stats
from scipy.special import gammaln, xlogy

import imbstats

NODES_PER_STANDARD_ERROR = 20  # The kernel's first grid has about 1.4.
REACH = 3  # Peaks are interpolated through this many nodes on each side.


@dataclass
class Tally:
    tables: int = 0
    misses: int = 0
    least: float = np.inf
    most: float = -np.inf

    def add(self, ours: np.ndarray, dense: np.ndarray, label: object) -> None:
        if np.isnan(ours + dense).any():
            raise FloatingPointError(f"a NaN would hide a miss: {label}")
        tested = (ours < 0) & (dense > -600)  # p = 1 cannot be a miss, and floats end at e^-745.
        excess = (ours - dense)[tested] / np.maximum(1, -dense[tested])
        self.tables += excess.size
        self.least = excess.min(initial=self.least)
        self.most = excess.max(initial=self.most)
        if misses := int(np.sum(excess < 0)):
            self.misses += misses
            print("miss:", label, excess.min())

    def __str__(self) -> str:
        return (
            f"{self.tables:,} tables, {self.misses} misses; "
            f"log p exceeds the dense search by {self.least:.1e} to {self.most:.1e}"
        )


def null_grid(examples: int, chance: float) -> tuple[np.ndarray, np.ndarray]:
    cells = int(NODES_PER_STANDARD_ERROR * np.pi * np.sqrt(examples))
    share = np.sin(np.arange(-REACH, cells + REACH + 1) * np.pi / cells / 2) ** 2
    low, high = max(0, 2 * chance - 1), min(1, 2 * chance)
    return np.minimum(low + (high - low) * share, 1), np.maximum(high - (high - low) * share, 0)


def log_maxima(curves: np.ndarray) -> np.ndarray:
    """Of each column, with every peak that can win refined on a local polynomial."""
    best = curves.max(0)
    node, column = np.nonzero(curves[REACH:-REACH] > np.maximum(0.999 * best, 1e-280))
    middle = node + REACH
    is_peak = (curves[middle, column] >= curves[middle - 1, column]) & (
        curves[middle, column] >= curves[middle + 1, column]
    )
    offsets = np.arange(-REACH, REACH + 1)
    middle, column = middle[is_peak], column[is_peak]
    polynomial = np.linalg.solve(
        np.vander(offsets, increasing=True), curves[middle + offsets[:, None], column]
    )
    slope, bend = polyder(polynomial), polyder(polynomial, 2)
    x = np.zeros(len(column))
    for _ in range(12):  # Newton's method, which is slow on a flat peak.
        curvature = np.minimum(polyval(x, bend, tensor=False), -1e-14 * polynomial[0])
        x = np.clip(x - polyval(x, slope, tensor=False) / curvature, -1, 1)
    np.maximum.at(best, column, polyval(x, polynomial, tensor=False))
    return np.log(np.maximum(best, 1e-300))


def binomial(n: int, q: np.ndarray) -> np.ndarray:
    k, q = np.arange(n + 1), q[:, None]
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return np.exp(ways + xlogy(k, q) + xlogy(n - k, 1 - q))


def hunt_design(n_pos: int, n_neg: int, chance: float, ordering: str, tally: Tally) -> None:
    tp, tn = np.indices((n_pos + 1, n_neg + 1)).reshape(2, -1)
    key = (tp * n_neg + tn * n_pos - n_pos * n_neg).astype(float)
    total, called = n_pos + n_neg, tp + n_neg - tn
    if ordering == "z-pooled":
        key /= np.sqrt(np.maximum(called * (total - called), 1))
    elif ordering == "boschloo":
        key = -np.log(np.maximum(stats.hypergeom.sf(tp - 1, total, n_pos, called), 1e-300))
    order = np.argsort(-key)
    tp, tn, key = tp[order], tn[order], key[order]
    # Outcomes that floats cannot tell apart form a group, whose region is that of its last one.
    starts = np.flatnonzero(np.diff(key, prepend=np.inf) < -1e-9 * (1 + np.abs(key)))
    ours = imbstats.log_pvalue(tp, n_pos, tn, n_neg, chance=chance, ordering=ordering, workers=1)
    ours = np.maximum.reduceat(ours, starts)
    ends = np.append(starts[1:], len(tp))[ours < 0]
    if len(ends):
        sensitivity, specificity = null_grid(total, chance)
        joint = binomial(n_pos, sensitivity)[:, tp[: ends[-1]]]
        joint *= binomial(n_neg, specificity)[:, tn[: ends[-1]]]
        dense = log_maxima(np.cumsum(joint, axis=1, out=joint)[:, ends - 1])
        tally.add(ours[ours < 0], dense, (n_pos, n_neg, chance, ordering))


def random_design(rng: np.random.Generator, largest: int, rare_up_to: int) -> tuple[int, int]:
    kind = rng.random()
    if kind < 0.5:
        return int(np.exp(rng.uniform(3, np.log(largest)))), int(rng.integers(1, rare_up_to))
    n_neg = int(np.exp(rng.uniform(1, np.log(largest / 12))))
    if kind < 0.85:  # Nearly equal, or nearly a whole multiple: these ripple slowly.
        return n_neg * int(rng.choice([1, 1, 1, 2, 3])) + int(rng.integers(-2, 3)) + 1, n_neg
    return int(rng.integers(n_neg, 4 * n_neg)), n_neg


def random_chance(rng: np.random.Generator) -> float:
    return float(rng.choice([0.5, 0.5, rng.uniform(0.02, 0.98), 0.5 + rng.normal() / 50]))


def hunt_large_table(rng: np.random.Generator, tally: Tally) -> None:
    n_pos, n_neg = random_design(rng, 2_000_000, 60)
    chance = random_chance(rng)
    standard_error = np.sqrt(chance * (1 - chance) * (1 / n_pos + 1 / n_neg)) / 2
    score = np.clip(chance + rng.choice([1, 1, 1, 6]) * rng.uniform(-1, 5) * standard_error, 0, 1)
    tn = round(score * n_neg)
    table = (round(np.clip(2 * score - tn / n_neg, 0, 1) * n_pos), n_pos, tn, n_neg)
    curve = imbstats.likelihood(*table, *null_grid(n_pos + n_neg, chance), workers=1)
    ours = imbstats.log_pvalue(*table, chance=chance)
    tally.add(np.array([ours]), log_maxima(curve[:, None]), (table, chance))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=float, default=1e7, help="from small designs")
    parser.add_argument("--large", type=int, default=2000, help="tables of up to 2e6 examples")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    small, large = Tally(), Tally()
    while small.tables < arguments.tables:
        ordering = str(rng.choice(["balanced-accuracy"] * 4 + ["boschloo", "z-pooled"]))
        chance = random_chance(rng) if ordering == "balanced-accuracy" else 0.5
        hunt_design(*random_design(rng, 1000, 16), chance, ordering, small)
    print("small designs:", small, flush=True)
    while large.tables < arguments.large:
        hunt_large_table(rng, large)
    print("large tables:", large)
    return int(small.misses + large.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
