"""Exact statistics for classifiers on class-imbalanced data."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._labels import balanced_accuracy_test as balanced_accuracy_test
    from ._posterior import posterior as posterior
    from ._scores import pvalue_from_score as pvalue_from_score
    from ._simulation import simulate as simulate

# Loaded on first use, so that importing the package stays cheap.
_HOMES = {
    "posterior": "_posterior",
    "simulate": "_simulation",
    "balanced_accuracy_test": "_labels",
    "pvalue_from_score": "_scores",
}
_SUBMODULES = ("balanced", "plot", "selection", "sklearn")

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
