"""Inputs for the benchmarks, and the yardstick that they are compared with."""

import atexit
import ctypes
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from timing import best_times

Tables = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def distinct_designs(
    rng: np.random.Generator,
    rows: int,
    examples: int,
    *,
    chance: float = 0.5,
    standard_errors: tuple[float, float] = (0, 4),
) -> Tables:
    """Tables of `examples` ± 25%, with a minority of 7–50%. No two pose the same problem."""
    total = rng.integers(examples - examples // 4, examples + examples // 4 + 1, 4 * rows)
    n_neg = np.maximum(np.rint(total * rng.uniform(0.07, 0.5, total.size)), 1).astype(int)
    n_pos = total - n_neg
    standard_error = np.sqrt(chance * (1 - chance) * (1 / n_pos + 1 / n_neg)) / 2
    score = np.clip(chance + rng.uniform(*standard_errors, total.size) * standard_error, 0, 1)
    tn = np.rint(score * n_neg).astype(int)
    tp = np.clip(np.rint((2 * score - tn / n_neg) * n_pos), 0, n_pos).astype(int)
    problems = np.stack([n_pos, n_neg, tp * n_neg + tn * n_pos])
    keep = np.sort(np.unique(problems, axis=1, return_index=True)[1])[:rows]
    return tp[keep], n_pos[keep], tn[keep], n_neg[keep]


def one_design(rng: np.random.Generator, rows: int, n_pos: int, n_neg: int) -> tuple:
    """Outcomes of classifiers at chance."""
    return rng.binomial(n_pos, 0.5, rows), n_pos, rng.binomial(n_neg, 0.5, rows), n_neg


def first_rows(tables: tuple, rows: int) -> Tables:
    return tuple(column[:rows] for column in np.broadcast_arrays(*map(np.atleast_1d, tables)))


@cache
def scratch_folder() -> Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@cache
def _textbook() -> ctypes.CDLL:
    library = scratch_folder() / "textbook.so"
    source = Path(__file__).with_name("textbook.cpp")
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    subprocess.run([os.environ.get("CXX", "g++"), *flags, source, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def yardstick(*tables: np.ndarray) -> np.ndarray:
    """log p by textbook.cpp. The first call compiles it."""
    rows = np.ascontiguousarray(np.column_stack(tables), np.int64)
    out = np.empty(len(rows))
    _textbook().textbook_log_pvalues(rows.ctypes, ctypes.c_int64(len(rows)), out.ctypes)
    return out


def scipy_tests(test: Callable, *tables: np.ndarray) -> None:
    for tp, n_pos, tn, n_neg in zip(*tables, strict=True):
        test([[tp, n_neg - tn], [n_pos - tp, tn]], alternative="greater")


def per_table(*jobs: tuple[Callable, Tables], rounds: int = 5) -> list[float]:
    """Each function's seconds a table. Slow ones get fewer tables, so sizes are evened out."""
    seconds = best_times(*(partial(function, *tables) for function, tables in jobs), rounds=rounds)
    sizes = [tables[1] + tables[3] for _, tables in jobs]
    return [time / size.sum() * sizes[0].mean() for time, size in zip(seconds, sizes, strict=True)]
