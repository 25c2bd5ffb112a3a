"""Choosing the threshold from how often decoy columns would have been selected."""

import math
from typing import Any

import numpy as np

# Decoys may use this share of the allowance. The rest covers the error of their count, and the
# help that a lucky real column, unlike a decoy, gets from the tuning of the penalty.
_DECOY_SHARE = 0.5
# Correlations this close are ties, which discrete columns have with their decoys.
_ROUNDING = 1e-9


def decoy_copies(max_false_selections: float) -> int:
    """Enough copies of each column for 16 or more decoys to pass the threshold."""
    return math.ceil(16 / (_DECOY_SHARE * min(max_false_selections, 1)))


def calibrate(result: dict[str, Any], max_false_selections: float) -> tuple[float, float]:
    """The least frequency, and least correlation with the label, that few enough decoys reach.

    Correlation matters only when a frequency of 1 is not enough.
    """
    n_subsamples = len(result["supports"])
    allowed = int(_DECOY_SHARE * max_false_selections * decoy_copies(max_false_selections))
    reaching = np.cumsum(result["decoys_by_count"][::-1])[::-1]
    count = max(1, int(np.count_nonzero(reaching > allowed)))
    if result["decoys_above_all"] > allowed:
        # No column stands out from noise. The luckiest then sets the penalties itself, and decoys
        # understate how often it gets selected, so the threshold goes above it.
        count = max(count, int(result["supports"].sum(axis=0).max()) + 1)
        correlation = result["correlations"].max()
    elif count > n_subsamples:
        correlation = np.sort(result["decoy_correlations"])[-allowed - 1]
    if count > n_subsamples:
        return 1.0, float(correlation + _ROUNDING)
    return count / n_subsamples, 0.0
