"""What the exact test returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._batch import COUNTS, INTERVAL, Task, evaluate
from ._options import ALTERNATIVES, Alternative, Ordering, workers_code


class ConfidenceInterval(NamedTuple):
    low: Any
    high: Any


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ExactTestResult:
    """The result of an exact test of balanced accuracy.

    Attributes
    ----------
    statistic : float or array
        The observed balanced accuracy.
    pvalue, log_pvalue : float or array
        The p-value and its natural logarithm.
    null_sensitivity, null_specificity : float or array
        The point of the null hypothesis at which the maximum that defines the p-value lies.
    tp, n_pos, tn, n_neg, chance, alternative, ordering
        What was tested.
    """

    statistic: Any
    pvalue: Any
    log_pvalue: Any
    null_sensitivity: Any
    null_specificity: Any
    tp: Any
    n_pos: Any
    tn: Any
    n_neg: Any
    chance: Any
    alternative: Alternative
    ordering: Ordering

    def confidence_interval(
        self, confidence_level: ArrayLike = 0.95, *, workers: int | None = None
    ) -> ConfidenceInterval:
        """The balanced accuracies that the test does not reject, as ``(low, high)``.

        It is one- or two-sided, following `alternative`, and excludes `chance` exactly when
        ``pvalue <= 1 - confidence_level``.
        """
        if self.ordering != "balanced-accuracy":
            raise ValueError(
                f"ordering={self.ordering!r} tests chance 0.5 only, so it has no confidence "
                "interval; imbstats.lower_bound gives that of the default ordering"
            )
        task = Task(
            "confidence_interval",
            INTERVAL,
            (*COUNTS, "confidence_level", "chance"),
            ALTERNATIVES.index(self.alternative),
            workers=workers_code(workers),
        )
        counts = (self.tp, self.n_pos, self.tn, self.n_neg)
        return ConfidenceInterval(*evaluate(task, (0, 1), *counts, confidence_level, self.chance))

    def __repr__(self) -> str:
        names = ["statistic", "pvalue", "log_pvalue", "null_sensitivity", "null_specificity"]
        names += ["chance", "alternative", "ordering"]
        lines = [f"    {name}={_show(getattr(self, name))},\n" for name in names]
        return f"{type(self).__name__}(\n{''.join(lines)})"


def _show(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    with np.printoptions(precision=4, threshold=12):
        return repr(value).replace("\n", "\n        ")
