from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import predictions as predictions
from . import selection as selection

def instruction_set() -> str: ...
def available_cores() -> int: ...

# The argument, what it must be, the row and the value.
_Fault: TypeAlias = tuple[int, str, int, float]

def solve_scalars(
    kind: int, alternative: int, ordering: int, inputs: tuple[Any, ...], /
) -> tuple[float, float, float, float] | None: ...
def check_rows(
    kind: int, ordering: int, columns: Sequence[np.ndarray], count: int, /
) -> _Fault | None: ...
def least_extreme_tp(tp: int, n_pos: int, tn: int, n_neg: int, ordering: int, /) -> list[int]: ...

# Each C function's address, and a capsule named by its Cython signature.
c_functions: dict[str, tuple[int, object]]

class Batch:
    def __init__(self, kind: int, alternative: int, ordering: int, workers: int, /) -> None: ...
    def run(
        self,
        columns: Sequence[np.ndarray],
        values: Sequence[int],
        targets: Sequence[np.ndarray],
        /,
    ) -> _Fault | None: ...
