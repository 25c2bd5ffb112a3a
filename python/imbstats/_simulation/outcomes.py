"""From what a trial returns to its distinct outcomes and their frequencies."""

import math
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Trial = Callable[..., Any]
Counts = NDArray[np.int64]

_NAMES = ("tp", "n_pos", "tn", "n_neg")


def draw(trial: Trial, rng: np.random.Generator, size: int, vectorized: bool) -> list[Counts]:
    """The four counts of `size` trials. A count that all of them share may be 0-d."""
    if vectorized:
        columns = _four(trial(rng, size))
    else:
        columns = tuple(zip(*(_four(trial(rng)) for _ in range(size)), strict=True))
    counts = [_whole(name, column) for name, column in zip(_NAMES, columns, strict=True)]
    shapes = [column.shape for column in counts]
    if set(shapes) - {()} == {(size,)}:
        return counts
    if vectorized:
        raise ValueError(
            f"trial(rng, {size}) must return arrays of shape ({size},), with a scalar only for "
            f"a count that does not vary; got shapes {shapes}"
        )
    raise ValueError("trial returned arrays, not four numbers: pass vectorized=True")


def _four(returned: Any) -> tuple[Any, ...]:
    try:
        tp, n_pos, tn, n_neg = returned
    except (TypeError, ValueError):
        raise ValueError(
            f"trial must return (tp, n_pos, tn, n_neg); got {reprlib.repr(returned)}"
        ) from None
    return tp, n_pos, tn, n_neg


def _whole(name: str, column: Any) -> Counts:
    if np.ma.is_masked(column):
        raise ValueError(f"trial returned masked values of {name}")
    values = np.asarray(column)
    if values.dtype.kind not in "iuf":
        raise ValueError(f"trial must return numbers, but {name} has dtype {values.dtype}")
    if values.dtype == np.int64:
        return values
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if (wrong := values[whole != values]).size:
        raise ValueError(f"trial must return whole counts; got {name}={wrong[0]}")
    return whole


def tabulate(counts: list[Counts], size: int) -> tuple[Counts, Counts]:
    """Rows of (tp, n_pos, tn, n_neg), and how many of the `size` trials gave each."""
    lows = [int(column.min()) for column in counts]
    spans = [int(column.max()) - low + 1 for column, low in zip(counts, lows, strict=True)]
    cells = math.prod(spans)
    if cells >= 2**62:  # too scattered to number, and so to repeat often
        return np.stack(np.broadcast_arrays(*counts), axis=1), np.ones(size, np.int64)

    cell = np.zeros(size, np.int64)
    for column, low, span in zip(counts, lows, spans, strict=True):
        if span > 1:
            cell *= span
            cell += column
            cell -= low
    if cells <= 4 * size:
        histogram = np.bincount(cell)
        seen = np.flatnonzero(histogram)
        frequencies = histogram[seen]
    else:
        seen, frequencies = np.unique(cell, return_counts=True)
    return np.stack(np.unravel_index(seen, spans), axis=1) + lows, frequencies
