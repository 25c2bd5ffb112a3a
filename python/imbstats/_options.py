"""Options that several functions share, and their codes in the kernel."""

import operator
from collections.abc import Sequence
from typing import Literal, get_args

from . import _core

Alternative = Literal["greater", "less", "two-sided"]
Ordering = Literal["balanced-accuracy", "boschloo", "z-pooled"]
PlannedOrdering = Literal["balanced-accuracy", "boschloo", "z-pooled", "posterior"]

# Each is in the order of its C++ enumeration.
ALTERNATIVES = get_args(Alternative)
ORDERINGS = get_args(Ordering)
PLANNED_ORDERINGS = get_args(PlannedOrdering)


def option_code(name: str, value: object, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")
    return choices.index(value)


def workers_code(workers: int | None) -> int:
    """The kernel's thread count, in which 0 stands for all cores. -1 is SciPy's word for that."""
    if workers is None:
        return 0
    if not hasattr(workers, "__index__") or (workers < 1 and workers != -1):
        raise ValueError(f"workers must be a positive integer, -1 or None; got {workers!r}")
    return min(max(operator.index(workers), 0), 1024)


def thread_count(workers: int | None) -> int:
    """The same for threads that Python starts."""
    return workers_code(workers) or _core.available_cores()
