"""Recall and false selections of SRLRS on simulated data. Prints docs/selection-study.md.

python studies/selection.py > docs/selection-study.md    (about ten minutes on one core)
"""

import argparse
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from imbstats.selection import SRLRS

N_TRUE = 5
INTRODUCTION = """\
# A simulation study of variable selection

The output of `python studies/selection.py`, with {repeats} data sets for each row.
[Variable selection](selection.md) sums it up.

Five true columns are shifted in the minority class, by so many standard deviations before any
transformation. The others are unrelated to the label. Columns are equally correlated within
blocks, of which the five form one. In the rows marked "proxies" the label follows a logistic model
whose five coefficients are the shift, and each true column shares a block with 20 others. Those
are related to the label, but are counted as false. ± is a standard error."""
METHODS = {
    f"{curve}, {subsampling}": {"scoring": scoring, "subsampling": subsampling}
    for subsampling, (curve, scoring) in product(
        ["lho-loo", "halves"], [("PRC", "average_precision"), ("ROC", "roc_auc")]
    )
}


@dataclass(frozen=True)
class Scenario:
    n: int = 200
    p: int = 200
    ratio: int = 9  # Majority cases to each minority case.
    correlation: float = 0.0
    block: int = 20
    shift: float = 1.0
    columns: str = "normal"

    def __str__(self) -> str:
        correlation = f"{self.correlation} in {self.block}s" if self.correlation else "0"
        cells = [self.n, self.p, f"{self.ratio}:1", correlation, self.shift, self.columns]
        return " | ".join(map(str, cells))

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The first N_TRUE columns are the true ones."""
        blocks = np.r_[np.zeros(N_TRUE, int), 1 + np.arange(self.p - N_TRUE) // self.block]
        if self.columns == "proxies":
            blocks[:N_TRUE] = 1 + np.arange(N_TRUE)
        shared = rng.normal(size=(self.n, blocks[-1] + 1))[:, blocks]
        own = rng.normal(size=(self.n, self.p))
        X = np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own
        y = np.arange(self.n) < round(self.n / (1 + self.ratio))
        if self.columns == "proxies":
            risk = self.shift * X[:, :N_TRUE].sum(axis=1) + rng.logistic(size=self.n)
            return X[np.argsort(-risk)], y
        X[y, :N_TRUE] += self.shift
        return {"normal": X, "lognormal": np.exp(X), "binary": X > 1.3}[self.columns], y


BASE = Scenario()
SCENARIOS = [
    BASE,
    replace(BASE, n=100),
    replace(BASE, n=500),
    replace(BASE, p=30),
    replace(BASE, p=2000),
    replace(BASE, ratio=2),
    replace(BASE, ratio=19),
    replace(BASE, n=408, ratio=50),
    replace(BASE, correlation=0.5),
    replace(BASE, correlation=0.9),
    replace(BASE, correlation=0.5, block=200),
    replace(BASE, ratio=19, correlation=0.9),
    replace(BASE, shift=2.0),
    replace(BASE, columns="lognormal"),
    replace(BASE, columns="binary"),
    replace(BASE, n=1000, p=30),
    replace(BASE, correlation=0.5, shift=2.0, columns="proxies"),
    replace(BASE, correlation=0.9, shift=2.0, columns="proxies"),
]


def measure(scenario: Scenario, repeats: int) -> dict[str, np.ndarray]:
    """For each method, one row a data set: true and false selections, then the same at 0.9."""
    counts: dict[str, list] = {name: [] for name in [*METHODS, "permuted"]}
    for repeat in range(repeats):
        rng = np.random.default_rng([SCENARIOS.index(scenario), repeat])
        X, y = scenario.draw(rng)
        for name, rows in counts.items():
            labels, n_true = (rng.permutation(y), 0) if name == "permuted" else (y, N_TRUE)
            selector = SRLRS(random_state=repeat, **METHODS.get(name, {})).fit(X, labels)
            chosen = np.array([selector.get_support(), selector.frequencies_ >= 0.9])
            rows.append(np.c_[chosen[:, :n_true].sum(axis=1), chosen[:, n_true:].sum(axis=1)])
    return {name: np.array(rows) for name, rows in counts.items()}


def with_error(values: np.ndarray, digits: int = 2) -> str:
    return f"{values.mean():.{digits}f} ± {values.std(ddof=1) / len(values) ** 0.5:.{digits}f}"


def rates(counts: np.ndarray) -> np.ndarray:
    """Recall and false discovery proportion, from (true, false) on the last axis."""
    return np.array([counts[..., 0] / N_TRUE, counts[..., 1] / np.maximum(counts.sum(axis=-1), 1)])


def print_table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    print(f"\n## {title}\n")
    print("| n | p | Imbalance | Correlation | Shift | Columns |", " | ".join(headings), "|")
    print("|---" * (6 + len(headings)) + "|")
    for scenario, cells in zip(SCENARIOS, rows, strict=True):
        print(f"| {scenario} | {' | '.join(cells)} |")


def print_rates(title: str, results: list[dict[str, np.ndarray]], rule: int) -> None:
    by_method = {name: np.stack([rates(r[name][:, rule]) for r in results], 1) for name in METHODS}
    rows = [
        ["{:.2f} / {:.2f}".format(*values[:, row].mean(axis=1)) for values in by_method.values()]
        for row in range(len(results))
    ]
    print_table(f"Recall / false discovery rate, {title}", list(METHODS), rows)
    print("\n| Mean over all scenarios | Recall | False discovery rate |\n|---|---|---|")
    prc, roc, halves, _ = by_method.values()
    by_method["PRC less ROC, under lho-loo"] = prc - roc
    by_method["lho-loo less halves, under PRC"] = prc - halves
    for name, (recall, false_rate) in by_method.items():
        cells = [with_error(values.mean(axis=0), 3) for values in (recall, false_rate)]
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=60, help="data sets for each scenario")
    repeats = parser.parse_args().repeats
    results = [measure(scenario, repeats) for scenario in SCENARIOS]

    print(INTRODUCTION.format(repeats=repeats))
    rows = [
        [with_error(r[name][:, 0, 1]) for name in r] + [with_error(r["permuted"][:, 1, 1])]
        for r in results
    ]
    headings = [*METHODS, "Permuted labels, defaults", "Permuted labels, threshold 0.9"]
    print_table("Mean false selections, calibrated threshold", headings, rows)
    print_rates("calibrated threshold", results, 0)
    print_rates("threshold 0.9", results, 1)


if __name__ == "__main__":
    main()
