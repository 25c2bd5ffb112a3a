"""Files of counts: one table a row."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._tables import (
    GROUPED_DIGITS,
    TITLE_HINT,
    as_numbers,
    find_column,
    listed,
    loosely,
    read_table,
    refuse_cell,
)

if TYPE_CHECKING:
    from pandas import DataFrame

# Each class's columns: hits, examples, misses.
_CLASSES = (("tp", "n_pos", "fn"), ("tn", "n_neg", "fp"))
_NAME_COLUMNS = ("name", "model", "classifier")


def read_counts(path: str) -> tuple[list[str], list[NDArray[np.float64]]]:
    """Each row's name, and the columns tp, n_pos, tn and n_neg."""
    table = read_table(path, index_name="name")
    header = {loosely(column) for column in table.columns}
    found = {
        name: find_column(table, name)
        for name in ("tp", "n_pos", "fn", "tn", "n_neg", "fp")
        if loosely(name) in header
    }
    if not all(
        hits in found and (size in found or misses in found) for hits, size, misses in _CLASSES
    ):
        lower_rows = {loosely(cell) for cell in table.to_numpy()[:20].flat}
        hint = TITLE_HINT if "tp" in lower_rows else "for predictions, pass --truth COLUMN"
        raise ValueError(
            "a file of counts needs the columns tp, n_pos, tn and n_neg, or tp, fn, tn and fp, "
            f"but the header has {listed(table.columns)}; {hint}"
        )
    cells = {name: table[[column]] for name, column in found.items()}
    counts = [count for names in _CLASSES for count in _class_counts(cells, *names)]
    names = _row_names(table.drop(columns=list(found.values())))
    is_sum = len(names) > 1 and all(2 * count[-1] == count.sum() for count in counts)
    if is_sum and re.search(r"^$|\b(totals?|sum|all|overall)\b", names[-1], re.IGNORECASE):
        raise ValueError(
            f"row {table.index[-1]} is the total of the rows above it, not a test: remove it"
        )
    return names, counts


def _class_counts(
    cells: dict[str, DataFrame], hits: str, size: str, misses: str
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    counts = {name: _as_counts(cells[name]) for name in (hits, size, misses) if name in cells}
    total = counts[size] if size in counts else counts[hits] + counts[misses]
    checks = [
        (hits, counts[hits] > total, f"is more than {size}"),
        (size if size in counts else hits, total == 0, "leaves the class without examples"),
    ]
    if misses in counts:
        checks.append((misses, counts[hits] + counts[misses] != total, f"is not {size} - {hits}"))
    for name, bad, problem in checks:
        if bad.any():
            refuse_cell(cells[name], bad, problem)
    return counts[hits][:, 0], total[:, 0]


def _as_counts(column: DataFrame) -> NDArray[np.float64]:
    grouped = np.array([[GROUPED_DIGITS.fullmatch(cell) is not None] for cell in column.iloc[:, 0]])
    if grouped.any():
        refuse_cell(column, grouped, "is ambiguous: write counts without thousands separators")
    counts = as_numbers(column)
    bad = (counts < 0) | (counts != np.floor(counts))
    if bad.any():
        refuse_cell(column, bad, "is not a count")
    return counts


def _row_names(others: DataFrame) -> list[str]:
    if others.columns.empty:
        return [str(number + 1) for number in range(len(others))]
    column = min(others.columns, key=lambda name: loosely(name) not in _NAME_COLUMNS)
    return list(others[column])
