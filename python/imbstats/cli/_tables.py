"""Delimited text files, in and out.

``read_table`` gives every cell as text, so that a class called "None" stays one. ``as_numbers``
and ``as_labels`` then convert the columns that a command uses, naming the cell that they cannot.
"""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

import numpy as np
from numpy.typing import NDArray

from .._extras import needs_extra

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_CHARACTERS = 500_000_000
TITLE_HINT = "the header must be the first row: is there a title or a second header above it?"
# 1.200 and 1,200 are twelve hundred in some countries and six fifths in others.
GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")
_FILLED_LINE = re.compile(r"^.*[^\s,;|\"].*", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')


def read_table(path: str, *, index_name: str | None = None) -> DataFrame:
    """The cells of a UTF-8 file as stripped text, indexed by a spreadsheet's row numbers.

    Blank rows and unnamed empty columns are dropped. So is a saved index, unless it holds names
    and `index_name` says what to call it.
    """
    with needs_extra("files"):
        import pandas as pd

    text = _read_text(path)
    lines = _FILLED_LINE.finditer(text)
    header = next(lines, None)
    if header is None:
        raise ValueError(f"{path} is empty")
    skipped = text.count("\n", 0, header.start())
    top, below = (_QUOTED.sub("", line[0]) for line in (header, next(lines, header)))
    # Names may hold any of the marks, and numbers commas, but only the separator fills both rows.
    separator = max(
        "\t;,|", key=lambda mark: (min(top.count(mark), below.count(mark)), mark in top)
    )
    if separator not in top:
        raise ValueError(
            f"row {skipped + 1} ({header[0][:40]!r}) has no comma, semicolon, tab or bar between "
            f"column names; {TITLE_HINT}"
        )
    if _lacks_index_cell(text, separator):
        text = text[: header.start()] + separator + text[header.start() :]
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            header=None,
            skiprows=skipped,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).to_numpy()
    except pd.errors.ParserError as error:
        reason = str(error).rpartition("error: ")[2].strip()
        hint = f"that is more than the names in {header[0][:40]!r}; {TITLE_HINT}"
        raise ValueError(f"{reason}; {hint}" if "fields" in reason else reason) from error

    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    filled = cells[1:] != ""
    rows = np.flatnonzero(filled.any(axis=1)) + 1
    if rows.size == 0:
        raise ValueError(f"{path} has a header but no rows of data")
    columns = _named_columns(cells[0], filled.any(axis=0))
    holds_names = 0 not in columns.values() and not "".join(cells[rows, 0]).isdigit()
    if index_name and index_name not in columns and holds_names and filled[:, 0].any():
        columns = {index_name: 0, **columns}
    data = cells[rows][:, list(columns.values())]
    return pd.DataFrame(data, index=rows + skipped + 1, columns=list(columns), dtype=object)


def _lacks_index_cell(text: str, separator: str) -> bool:
    """Whether each row has one field more than the header, as R's write.table saves an index."""
    lines = (line[0].strip(" ") for line in _FILLED_LINE.finditer(text))
    names = _QUOTED.sub("", next(lines)).count(separator)
    return all(
        _QUOTED.sub("", line).count(separator) == names + 1
        and not line.endswith(separator)
        and (separator != "," or line.startswith('"'))  # Or else it may be a decimal comma.
        for line in lines
    )


def _read_text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from error
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"{path} is over the limit of {MAX_CHARACTERS:,} characters")
    return unicodedata.normalize("NFC", text)


def _named_columns(header: Sequence[str], has_data: Sequence[bool]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for position, name in enumerate(header):
        if name in columns:
            raise ValueError(f"two columns are called {name!r}; {TITLE_HINT}")
        # pandas writes "Unnamed: 0" when it saves an index that it had read as a column.
        if name and not re.fullmatch(r"Unnamed: [\d.]+", name):
            columns[name] = position
        elif columns and has_data[position] and not name:
            raise ValueError(f"column {position + 1} has values but no name; {TITLE_HINT}")
    return columns


def loosely(text: str) -> str:
    """`text` without its case and spacing. Signs stay: ER+ is not ER-."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", text).casefold())


def find_column(table: DataFrame, name: str) -> str:
    """The column called `name`, or else the only one that differs in case or spacing."""
    name = unicodedata.normalize("NFC", name.strip())
    if name in table.columns:
        return name
    matches: list[str] = [column for column in table.columns if loosely(column) == loosely(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"{name!r} could be any of the columns {listed(matches)}")
    hint = f"; {TITLE_HINT}" if (table.to_numpy()[:20] == name).any() else ""
    raise ValueError(f"no column is called {name!r}: the header has {listed(table.columns)}{hint}")


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name) for name in names[:most]) + rest


def refuse_cell(table: DataFrame, bad: NDArray[np.bool_], problem: str) -> NoReturn:
    """Raise an error about the first cell where `bad` holds."""
    row, column = np.argwhere(bad)[0]
    cell = table.iat[row, column]
    complaint = f"{cell[:40]!r} {problem}" if cell else "the value is missing"
    raise ValueError(f"row {table.index[row]}, column {table.columns[column]!r}: {complaint}")


def _number(cell: str) -> float:
    try:
        return math.nan if "_" in cell else float(cell)
    except ValueError:
        return math.nan


def as_numbers(table: DataFrame) -> NDArray[np.float64]:
    """Every cell as a finite number. Decimal commas are read where they cannot be mistaken."""
    cells = table.to_numpy()
    commas = [cell for cell in cells.flat if "," in cell]
    if commas:
        if all(map(GROUPED_DIGITS.fullmatch, commas)) or any("." in cell for cell in cells.flat):
            problem = "is ambiguous: write numbers with a decimal point and no commas"
            refuse_cell(table, cells == commas[0], problem)
        cells = np.frompyfunc(str.replace, 3, 1)(cells, ",", ".")
    numbers = np.fromiter(map(_number, cells.flat), float, cells.size).reshape(cells.shape)
    if not np.isfinite(numbers).all():
        refuse_cell(table, ~np.isfinite(numbers), "is not a finite number")
    return numbers


def one_spelling(label: str) -> str:
    """Whole numbers in one form: 1, 1.0 and 1e0 are one class."""
    number = _number(label.replace(",", "."))
    return str(int(number)) if number.is_integer() and abs(number) < 2**53 else label


def as_labels(table: DataFrame) -> NDArray[np.object_]:
    """Every cell as text, in `one_spelling`. Missing labels are empty."""
    cells = table.to_numpy()
    spelling = {cell: one_spelling(cell) for cell in set(cells.flat)}
    labels: NDArray[np.object_] = np.frompyfunc(spelling.get, 1, 1)(cells)
    return labels


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]], file: TextIO) -> None:
    """Write CSV in which no text is a spreadsheet formula. Pass numbers as numbers."""
    # Quoted text also stays in one cell of a spreadsheet that splits at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(_defused(cell) if isinstance(cell, str) else cell for cell in row)


def _defused(text: str) -> str:
    start = unicodedata.normalize("NFKC", text).lstrip()[:1]
    return f"'{text}" if start in ("=", "+", "-", "@") else text


def write_aligned(header: Sequence[str], rows: Iterable[Sequence[str]], file: TextIO) -> None:
    """Write a table for a terminal: the first column to the left, the others to the right."""
    lines = [
        [cell if cell.isprintable() else repr(cell)[1:-1] for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ", file=file)
