"""Each way into the kernel beside the NumPy call, on the same distinct tables and one thread.

Needs the [consumers] extra.
"""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numba
import numpy as np
import pandas as pd
import polars as pl
import xarray as xr

import imbstats
from imbstats import capi
from timing import best_times, duration, report
from workloads import distinct_designs, scratch_folder

CPP = """
#include <imbstats/imbstats.hpp>
extern "C" void batch(const imbstats::Table* tables, long count, double* out) {
  imbstats::log_pvalue(tables, count, out, {}, 1);
}
extern "C" void loop(const imbstats::Table* tables, long count, double* out) {
  for (long i = 0; i < count; ++i) out[i] = imbstats::log_pvalue(tables[i]);
}
"""
CYTHON = """
from imbstats.capi cimport log_pvalue
def loop(const long long[:, ::1] t, double[::1] out):
    for i in range(t.shape[0]):
        out[i] = log_pvalue(t[i, 0], t[i, 1], t[i, 2], t[i, 3], 0.5, 0, 0)
"""


def build_consumers() -> tuple[ctypes.CDLL, object]:
    folder, include = scratch_folder(), Path(imbstats.get_include())
    (folder / "route.cpp").write_text(CPP)
    (folder / "cython_route.pyx").write_text(CYTHON)
    library = include.parent / "lib" / "libimbstats.a"
    compiler = [os.environ.get("CXX", "g++"), "-O2", "-std=c++17", "-shared", "-fPIC"]
    for command in (
        [*compiler, f"-I{include}", "route.cpp", library, "-o", "route.so"],
        [sys.executable, "-m", "Cython.Build.Cythonize", "-i", "cython_route.pyx"],
    ):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    sys.path.append(str(folder))
    return ctypes.CDLL(str(folder / "route.so")), __import__("cython_route")


@numba.njit
def numba_loop(rows: np.ndarray, out: np.ndarray) -> None:
    for i, (tp, n_pos, tn, n_neg) in enumerate(rows):
        out[i] = capi.log_pvalue(tp, n_pos, tn, n_neg, 0.5, 0, 0)


def added_import_time() -> float:
    code = "import numpy, time; t = time.perf_counter(); import imbstats; imbstats.pvalue"
    command = [sys.executable, "-c", f"{code}; print(time.perf_counter() - t)"]
    return min(float(subprocess.check_output(command)) for _ in range(9))


def main() -> None:
    cpp, cython = build_consumers()
    tables = distinct_designs(np.random.default_rng(), 100_000, 200)
    rows, count = np.column_stack(tables), len(tables[0])
    out = np.empty(count)

    def call(columns: list) -> object:
        return imbstats.log_pvalue(*columns, workers=1)

    series, arrays, polars = (
        [wrap(c) for c in tables] for wrap in (pd.Series, xr.DataArray, pl.Series)
    )
    chunked = [da.from_array(column, count // 4 + 1) for column in tables]
    routes = {
        "C++ batch": lambda: cpp.batch(rows.ctypes, ctypes.c_long(count), out.ctypes),
        "C++ loop": lambda: cpp.loop(rows.ctypes, ctypes.c_long(count), out.ctypes),
        "ctypes batch": lambda: capi.log_pvalues(rows.ctypes, count, 0.5, 0, 0, out.ctypes),
        "numba loop": lambda: numba_loop(rows, out),
        "Cython loop": lambda: cython.loop(rows, out),
        "out=": lambda: imbstats.log_pvalue(*tables, workers=1, out=out),
        "pandas": lambda: call(series),
        "xarray": lambda: call(arrays),
        "Polars": lambda: call(polars),
        "Dask, 4 chunks": lambda: call(chunked).compute(scheduler="synchronous"),
    }
    plain, *times = best_times(lambda: call(tables), *routes.values(), rounds=9)
    for name, seconds in zip(routes, times, strict=True):
        report(f"{name}, {count:,} tables", seconds, "NumPy call", plain, "0.83×")

    command = [sys.executable, "-m", "imbstats", "test", "25/35", "10/15"]
    ours, peer = best_times(
        lambda: subprocess.check_output(command),
        lambda: subprocess.check_output([sys.executable, "-c", "import scipy.stats"]),
    )
    report("imbstats test 25/35 10/15", ours, "import scipy.stats", peer)
    print(f"import imbstats and load pvalue: {duration(added_import_time())} (target 20 ms)")


if __name__ == "__main__":
    main()
