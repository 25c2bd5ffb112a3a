"""The posterior distribution of the true balanced accuracy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._batch import COUNTS, POSTERIOR, Task, broadcast_shape, check
from .._dispatch import as_numbers
from . import convolution
from .beta import Floats
from .chunks import map_chunks
from .mean_of_betas import density, mode, quantile, tail

Values = Floats | np.float64

_PARAMETERS = (*COUNTS, "prior[0]", "prior[1]")
_LEAST_PRIOR, _GREATEST_PRIOR = 1e-100, 1e9
_CHUNK = 1024  # elements worked on at once


def _shapes(rows: Floats) -> Floats:
    """Those of the posteriors of the sensitivity and the specificity."""
    tp, n_pos, tn, n_neg, a, b = rows[:6]
    return np.stack([tp + a, (n_pos - tp) + b, tn + a, (n_neg - tn) + b])


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """The distribution of the true balanced accuracy, as returned by `posterior`.

    Its methods are those of a frozen SciPy distribution, and `mode`. Their arguments broadcast
    against the counts and the prior.
    """

    tp: Floats
    n_pos: Floats
    tn: Floats
    n_neg: Floats
    prior: tuple[Floats, Floats]

    def __repr__(self) -> str:
        tp, n_pos, tn, n_neg, a, b = (
            np.array2string(array, separator=", ", formatter={"float": "{:.10g}".format})
            for array in self._parameters
        )
        return f"Posterior(tp={tp}, n_pos={n_pos}, tn={tn}, n_neg={n_neg}, prior=({a}, {b}))"

    @property
    def _parameters(self) -> tuple[Floats, ...]:
        return self.tp, self.n_pos, self.tn, self.n_neg, *self.prior

    def _summary(self, function: Callable[[Floats], Floats]) -> Values:
        return map_chunks(lambda rows: function(_shapes(rows)), self._parameters, _CHUNK)[()]

    def _at(self, name: str, argument: ArrayLike, function: Callable[[Floats], Floats]) -> Values:
        """`function` takes the rows of the counts and the prior, and then that of the argument."""
        arrays = (*self._parameters, as_numbers(argument, name))
        broadcast_shape((*_PARAMETERS, name), arrays)
        return map_chunks(function, arrays, _CHUNK)[()]

    def pdf(self, x: ArrayLike) -> Values:
        """The density at `x`. A prior below 1 can make it infinite at 0, 0.5 or 1."""

        def of_rows(rows: Floats) -> Floats:
            tp, n_pos, tn, n_neg, a, b, x = rows
            # Formed from the counts, so that a tiny prior is not lost in (1 + prior) - 1.
            predicted = np.stack([tp + (n_neg - tn), tn + (n_pos - tp)])
            return density(_shapes(rows), x, (predicted - 1) + (a + b))

        return self._at("x", x, of_rows)

    def cdf(self, x: ArrayLike) -> Values:
        """The probability that the balanced accuracy is at most `x`."""
        return self._at("x", x, lambda rows: tail(_shapes(rows), rows[6], False))

    def sf(self, x: ArrayLike) -> Values:
        """The probability that the balanced accuracy exceeds `x`, accurate also when tiny."""
        return self._at("x", x, lambda rows: tail(_shapes(rows), rows[6], True))

    def ppf(self, q: ArrayLike) -> Values:
        """The inverse of `cdf`. As in SciPy, `q` outside [0, 1] gives NaN."""
        return self._at("q", q, lambda rows: quantile(_shapes(rows), rows[6], False))

    def isf(self, q: ArrayLike) -> Values:
        """The inverse of `sf`. As in SciPy, `q` outside [0, 1] gives NaN."""
        return self._at("q", q, lambda rows: quantile(_shapes(rows), rows[6], True))

    def interval(self, confidence: ArrayLike = 0.95) -> tuple[Values, Values]:
        """The credible interval that holds `confidence` of the mass, with equal tails."""
        confidence = as_numbers(confidence, "confidence").astype(float)
        outside = confidence[(confidence < 0) | (confidence > 1)]
        if outside.size:
            raise ValueError(f"confidence must lie between 0 and 1; got {outside[0]}")
        return self.ppf((1 - confidence) / 2), self.isf((1 - confidence) / 2)

    def median(self) -> Values:
        """The balanced accuracy with half of the mass on each side."""
        return self.ppf(0.5)

    def mode(self) -> Values:
        """The balanced accuracy at which the density is greatest."""
        return self._summary(mode)

    def mean(self) -> Values:
        """The posterior mean."""
        return self._summary(convolution.mean)

    def var(self) -> Values:
        """The posterior variance."""
        return self._summary(convolution.variance)

    def std(self) -> Values:
        """The posterior standard deviation."""
        return np.sqrt(self.var())

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
    ) -> Values:
        """Random draws. `size` is the shape of the result; by default, that of the counts."""
        legacy = isinstance(random_state, np.random.RandomState)
        rng: Any = random_state if legacy else np.random.default_rng(random_state)
        rows = np.stack(np.broadcast_arrays(*self._parameters))
        a1, b1, a2, b2 = _shapes(np.where(np.isnan(rows).any(axis=0), np.nan, rows))
        return np.asarray((rng.beta(a1, b1, size) + rng.beta(a2, b2, size)) / 2)[()]


def _checked_prior(prior: tuple[ArrayLike, ArrayLike]) -> tuple[Floats, Floats]:
    try:
        a, b = prior
    except (TypeError, ValueError):
        raise ValueError(f"prior must be a pair (a, b) of Beta shapes; got {prior!r}") from None
    shapes = as_numbers(a, "prior").astype(float), as_numbers(b, "prior").astype(float)
    for shape in shapes:
        outside = shape[(shape < _LEAST_PRIOR) | (shape > _GREATEST_PRIOR)]
        if outside.size:
            raise ValueError(
                f"prior must be positive, from {_LEAST_PRIOR:g} to {_GREATEST_PRIOR:g}, "
                f"got {outside[0]:g}"
            )
    return shapes


def posterior(
    tp: ArrayLike,
    n_pos: ArrayLike,
    tn: ArrayLike,
    n_neg: ArrayLike,
    prior: tuple[ArrayLike, ArrayLike] = (1, 1),
) -> Posterior:
    """The posterior distribution of the true balanced accuracy.

    Sensitivity and specificity have independent Beta posteriors, and the balanced accuracy is
    their mean [1]_.

    Parameters
    ----------
    tp, n_pos, tn, n_neg : array_like
        Correct predictions and examples in each class, at most 10**9 examples in all. They
        broadcast. Elements that are NaN or masked give NaN.
    prior : (array_like, array_like), default (1, 1)
        The shapes (a, b) of the Beta prior on each class's recall: a imagined hits and b imagined
        misses, each from 1e-100 to 1e9. The default is flat; Jeffreys' is (0.5, 0.5).

    Returns
    -------
    Posterior
        With the methods ``pdf``, ``cdf``, ``sf``, ``ppf``, ``isf``, ``mean``, ``median``,
        ``mode``, ``var``, ``std``, ``interval`` and ``rvs``.

    See Also
    --------
    posterior_pvalue : ``cdf(0.5)`` under the flat prior, in closed form and much faster.
    pvalue : The exact test, which does bound the type I error.

    Notes
    -----
    The posterior test, which rejects when ``cdf(0.5) <= alpha``, does not bound the type I error.
    With the flat prior and alpha = 0.05, it rejects a classifier at chance with probability up to
    0.093 for classes of 180 and 20, and up to 0.157 for 190 and 10. There, always predicting the
    majority scores 0.054. Likewise, ``interval`` is a credible interval, with no guaranteed
    coverage.

    References
    ----------
    .. [1] J. Mohr, S. Seo and K. Obermayer, "A classifier-based association test for imbalanced
       data derived from prediction theory", section III-A.

    Examples
    --------
    >>> import imbstats
    >>> accuracy = imbstats.posterior(25, 35, 10, 15)
    >>> print(f"{accuracy.mean():.3f} {accuracy.cdf(0.5):.4f}")
    0.675 0.0068
    >>> print("{:.3f} {:.3f}".format(*accuracy.interval(0.95)))
    0.537 0.799
    """
    counts = [as_numbers(*pair) for pair in zip((tp, n_pos, tn, n_neg), COUNTS, strict=True)]
    check(Task("posterior", POSTERIOR), counts)
    prior = _checked_prior(prior)
    broadcast_shape(_PARAMETERS, (*counts, *prior))
    # Copies, so that the distribution does not change with the caller's arrays.
    tp, n_pos, tn, n_neg = (array.astype(float) for array in counts)
    return Posterior(tp, n_pos, tn, n_neg, prior)
