"""Choosing the threshold from how often decoy columns would have been selected."""

import math

import numpy as np
from numpy.typing import NDArray

# Decoys may use this share of the allowance. The rest covers the error of their count, and the
# help that a lucky real column, unlike a decoy, gets from the tuning of the penalty.
_DECOY_SHARE = 0.5


def decoy_copies(max_false_selections: float) -> int:
    """Enough copies of each column for 16 or more decoys to pass the threshold."""
    return math.ceil(16 / (_DECOY_SHARE * min(max_false_selections, 1)))


def calibrate(
    decoys_by_count: NDArray[np.uint64],
    decoy_correlations: NDArray[np.float64],
    max_false_selections: float,
) -> tuple[float, float]:
    """The least frequency, and least correlation with the label, that few enough decoys reach.

    ``decoys_by_count[c]`` decoys were selected by c subsamples, and ``decoy_correlations``
    belong to those selected by all. Correlation matters only if these alone are too many.
    """
    allowed = int(_DECOY_SHARE * max_false_selections * decoy_copies(max_false_selections))
    if len(decoy_correlations) > allowed:
        # Discrete columns tie with their decoys, and rounding must not break the tie.
        return 1.0, float(np.sort(decoy_correlations)[-allowed - 1] + 1e-9)
    reaching = np.cumsum(decoys_by_count[::-1])[::-1]
    count = max(1, int(np.argmax(reaching <= allowed)))
    return count / (len(decoys_by_count) - 1), 0.0
