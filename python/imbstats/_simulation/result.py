"""What a simulation returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

PerAlpha = float | NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class SimulationResult:
    """Rejection rates. Each dictionary maps a test's name to values shaped like `alpha`.

    Attributes
    ----------
    rejection_rate : dict
        The share of trials with p ≤ alpha.
    standard_error : dict
        Its Monte Carlo error, ``sqrt(rate * (1 - rate) / n_trials)``.
    rejections : dict
        The number of trials with p ≤ alpha.
    alpha : float or ndarray
        The significance levels.
    n_trials : int
        The number of trials.
    seed : int
        Passing this as ``rng`` repeats the run.
    """

    rejection_rate: dict[str, PerAlpha]
    standard_error: dict[str, PerAlpha]
    rejections: dict[str, int | NDArray[np.int64]]
    alpha: PerAlpha
    n_trials: int
    seed: int


def summarize(
    tests: Sequence[str],
    alpha: NDArray[np.float64],
    rejections: NDArray[np.int64],
    n_trials: int,
    seed: int,
) -> SimulationResult:
    """The result for `rejections`, which has a row per test and a column per level."""
    counts = rejections.reshape(len(tests), *alpha.shape)
    rate = counts / n_trials
    rates, errors, totals = (
        dict(zip(tests, values if alpha.ndim else values.tolist(), strict=True))
        for values in (rate, np.sqrt(rate * (1 - rate) / n_trials), counts)
    )
    levels = alpha if alpha.ndim else float(alpha)
    return SimulationResult(rates, errors, totals, levels, n_trials, seed)
