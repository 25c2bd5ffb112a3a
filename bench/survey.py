"""Time the exact p-value on inputs that nothing was tuned to, and rank the cases.

Each case is compared, on one thread, with the yardstick on typical tables of that size. Above
10**6 examples its time is scaled up from there. Set IMBSTATS_ISA=avx2 to time AVX2.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

import imbstats
from timing import best_times, report
from workloads import Tables, distinct_designs, first_rows, yardstick

SCORES = {
    "far below chance": (-9, -5),
    "below chance": (-4, -1),
    "at chance": (-0.1, 0.1),
    "above chance": (0.5, 4),
    "far above chance": (8, 30),
}
OPTIONS = [
    *({"chance": chance} for chance in (0.5, 0.52, 0.2, 0.9, 0.99)),
    {"alternative": "less"},
    {"alternative": "two-sided"},
    {"alternative": "two-sided", "chance": 0.7},
    *(
        {"ordering": ordering, "alternative": alternative}
        for ordering, alternative in product(("boschloo", "z-pooled"), ("greater", "two-sided"))
    ),
]


def shapes(
    rng: np.random.Generator, rows: int, size: int, chance: float
) -> Iterator[tuple[str, Tables]]:
    for name, span in SCORES.items():
        yield name, distinct_designs(rng, rows, size, chance=chance, standard_errors=span)
    _, n_pos, _, n_neg = distinct_designs(rng, rows, size)
    yield "perfect", (n_pos, n_pos, n_neg, n_neg)
    yield "recalls 0.8 and 0.6", (n_pos * 4 // 5, n_pos, n_neg * 3 // 5, n_neg)
    total = np.unique(n_pos + n_neg)
    three = np.full_like(total, 3)
    yield (
        "3 against the rest",
        (rng.integers(total - 2), total - 3, rng.integers(1, three + 1), three),
    )
    half = total // 2
    hits = rng.binomial(half, chance, (2, len(half)))
    yield "nearly equal classes", (hits[0], half + 1, hits[1], half)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=float, nargs="*", default=[200, 2e3, 1e5])
    parser.add_argument("--worst", type=int, default=8, help="cases to show for each size")
    arguments = parser.parse_args()
    rng = np.random.default_rng()
    for size in map(int, arguments.sizes):
        rows = max(1, min(300, 400_000 // size))
        scale = max(size / 10**6, 1)
        sample = distinct_designs(rng, rows, int(size / scale))
        sample = first_rows(sample, max(1, rows // 4))
        results = []
        for options in OPTIONS:
            if "ordering" in options and size > 8e6:
                continue
            for name, tables in shapes(rng, rows, min(size, 8 * 10**8), options.get("chance", 0.5)):
                ours = partial(imbstats.log_pvalue, *tables, **options, workers=1)
                (seconds,) = best_times(ours, rounds=3 if size < 10**7 else 1)
                label = ", ".join([name, *map(str, options.values())])
                results.append((seconds / np.sum(tables[1] + tables[3]) * size, label))
        (peer,) = best_times(partial(yardstick, *sample), rounds=3)
        peer *= size / np.sum(sample[1] + sample[3])
        results.sort(reverse=True)
        median = results[len(results) // 2][0]
        print()
        report(f"{size:,} examples: median of {len(results)} cases", median, "yardstick", peer)
        for seconds, label in results[: arguments.worst]:
            report(label, seconds, "yardstick", peer)


if __name__ == "__main__":
    main()
