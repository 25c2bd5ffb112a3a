"""Stable variable selection for class-imbalanced data."""

from .._extras import needs_extra

with needs_extra("sklearn"):
    from ._path import LogisticPath, logistic_path
    from ._plot import plot_frequencies
    from ._selector import SRLRS
    from ._stability import stability_index

__all__ = ["SRLRS", "LogisticPath", "logistic_path", "plot_frequencies", "stability_index"]
