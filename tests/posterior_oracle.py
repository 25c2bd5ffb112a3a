"""The mean of two Beta variables in exact or 40-digit arithmetic, sharing no code with imbstats.

Run this file to rewrite posterior_reference.csv, which holds the cases that are slow to integrate.
"""

import csv
import itertools
from fractions import Fraction
from math import comb, factorial
from pathlib import Path

import mpmath as mp

TABLE = Path(__file__).with_name("posterior_reference.csv")


def _beta_polynomial(a, b):
    """{power: coefficient} of the density for whole shapes."""
    scale = Fraction(factorial(a + b - 1), factorial(a - 1) * factorial(b - 1))
    return {a - 1 + i: scale * comb(b - 1, i) * (-1) ** i for i in range(b)}


def rational_pdf_and_cdf(a1, b1, a2, b2, x):
    """For whole shapes, by convolving the two polynomials term by term."""
    x = Fraction(x)
    if x > Fraction(1, 2):
        pdf, cdf = rational_pdf_and_cdf(b1, a1, b2, a2, 1 - x)
        return pdf, 1 - cdf
    pdf = cdf = 0
    for (i, c), (j, d) in itertools.product(
        _beta_polynomial(a1, b1).items(), _beta_polynomial(a2, b2).items()
    ):
        term = c * d * factorial(i) * factorial(j) / factorial(i + j + 1) * (2 * x) ** (i + j + 1)
        pdf += 2 * term
        cdf += term * 2 * x / (i + j + 2)
    return pdf, cdf


class _Beta:
    """Arguments are x and 1 - x, so that nodes next to a pole keep their distance from it."""

    def __init__(self, a, b):
        self.a, self.b, self.scale = a, b, mp.beta(a, b)
        self.mean = a / (a + b)
        self.spread = mp.sqrt((a + 1) * (b + 1) / (a + b + 2) ** 3)

    def pdf(self, x, rest):
        return x ** (self.a - 1) * rest ** (self.b - 1) / self.scale

    def cdf(self, x, rest):
        if x <= self.mean:
            return self._series(self.a, self.b, x, rest)
        return 1 - self._series(self.b, self.a, rest, x)

    def _series(self, a, b, x, rest):
        """DLMF 8.17.8; for x near 1 it is slow, and the other tail's series is used."""
        if rest < 0.01 and a * rest < 120:
            with mp.extradps(60):
                return 1 - rest**b * (1 - rest) ** a / (b * mp.beta(a, b)) * self._sum(b, a, rest)
        front = x**a * rest**b / (a * self.scale)
        return front * self._sum(a, b, x) if front > 1e-45 else mp.mpf(0)

    @staticmethod
    def _sum(a, b, x):
        return mp.hyper([a + b, 1], [a + 1], x, maxterms=10**7)


def _along_line(function, first, second, total):
    """The integral of function(x1, 1 - x1, x2, 1 - x2) over x1 + x2 = total <= 1."""
    gap = 1 - total
    marks = [
        centre + side * distance * spread
        for centre, spread in ((first.mean, first.spread), (total - second.mean, second.spread))
        for side in (-1, 1)
        for distance in (0, 2, 5, 10, 20, 40, 80)
    ]
    result = 0
    for from_left in (True, False):
        # Each half is measured from its own end, as r = w^power, which removes the pole there.
        power = 1 / min(first.a if from_left else second.a, 1)

        def integrand(w, from_left=from_left, power=power):
            r = w**power
            x1, x2 = (r, total - r) if from_left else (total - r, r)
            return function(x1, gap + x2, x2, gap + x1) * power * r / w

        cuts = [mark if from_left else total - mark for mark in marks] + [gap / 100, gap, gap * 100]
        cuts = sorted({0, total / 2, *(cut for cut in cuts if 0 < cut < total / 2)})
        result += mp.quad(integrand, [mp.mpf(cut) ** (1 / power) for cut in cuts])
    return result


def integrated(kind, a1, b1, a2, b2, x):
    """The "pdf" or "cdf" at x. The second variable needs a shape below a few thousand."""
    if x > 0.5:
        mirrored = integrated(kind, b1, a1, b2, a2, 1 - mp.mpf(x))
        return mirrored if kind == "pdf" else 1 - mirrored
    first, second = _Beta(a1, b1), _Beta(a2, b2)
    inner = getattr(second, kind)
    value = _along_line(
        lambda x1, y1, x2, y2: first.pdf(x1, y1) * inner(x2, y2), first, second, 2 * mp.mpf(x)
    )
    return 2 * value if kind == "pdf" else value


COUNTS = [
    (25, 35, 10, 15),
    (0, 1, 1, 1),
    (190, 190, 0, 10),
    (0, 7, 0, 12),
    (5000, 5000, 2, 5000),
    (9000, 10000, 10, 10),
    (700_000, 1_000_000, 0, 3),
    (800_000_000, 999_999_000, 612, 1000),
    (999_999_990, 999_999_990, 0, 10),
    (2, 999_999_990, 9, 10),
    (500_000_000, 500_000_000, 0, 500_000_000),
    (3, 600_000_000, 1, 400_000_000),
]
PRIORS = [(1, 1), (0.5, 0.5), (0.05, 0.2), (3.5, 1.25)]


def _rows():
    for (tp, n_pos, tn, n_neg), (a, b) in itertools.product(COUNTS, PRIORS):
        shapes = tp + mp.mpf(a), n_pos - tp + mp.mpf(b), tn + mp.mpf(a), n_neg - tn + mp.mpf(b)
        first, second = _Beta(*shapes[:2]), _Beta(*shapes[2:])
        mean, spread = (first.mean + second.mean) / 2, mp.hypot(first.spread, second.spread) / 2
        points = [float(mean + distance * spread) for distance in (-4, -0.3, 2)]
        if 0.5 - 4 * spread < mean < 0.5 + 4 * spread:
            points.append(0.5 + 1e-13)
        for x in (x for x in points if 0 < x < 1):
            pdf, cdf = (integrated(kind, *shapes, x) for kind in ("pdf", "cdf"))
            yield tp, n_pos, tn, n_neg, a, b, x, *(mp.nstr(v, 15) for v in (pdf, cdf, 1 - cdf))


if __name__ == "__main__":
    mp.mp.dps = 40
    with TABLE.open("w", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["tp", "n_pos", "tn", "n_neg", "a", "b", "x", "pdf", "cdf", "sf"])
        writer.writerows(_rows())
