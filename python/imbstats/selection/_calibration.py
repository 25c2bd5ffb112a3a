"""Choosing the threshold from how often decoy columns would have been selected."""

import math
from typing import Any

import numpy as np

# Decoys may use this share of the allowance. The rest covers the error of their count, and the
# help that a lucky real column, unlike a decoy, gets from the tuning of the penalty.
_DECOY_SHARE = 0.5


def plan_decoys(max_false_selections: float) -> tuple[int, int]:
    """The copies to make of each column, and how many of all these decoys may pass: 16 or more."""
    copies = math.ceil(16 / (_DECOY_SHARE * min(max_false_selections, 1)))
    return copies, int(_DECOY_SHARE * max_false_selections * copies)


def calibrate(result: dict[str, Any], allowed: int) -> tuple[float, float]:
    """The least frequency, and the least entry point, that at most `allowed` decoys reach.

    The entry point matters only when a frequency of 1 is not enough.
    """
    n_subsamples = len(result["supports"])
    reaching = np.cumsum(result["decoys_by_count"][::-1])[::-1]
    count = max(1, int(np.count_nonzero(reaching > allowed)))
    if result["decoy_entry_point"] == 1:
        # No column stands out from noise. The luckiest then sets the penalties itself, and decoys
        # understate how often it gets selected, so the threshold goes above it.
        count = max(count, int(result["supports"].sum(axis=0).max()) + 1)
    if count > n_subsamples:
        return 1.0, result["decoy_entry_point"] + 1e-9
    return count / n_subsamples, 0.0
