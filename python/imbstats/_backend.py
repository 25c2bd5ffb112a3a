"""Where the C and C++ interfaces are installed."""

from pathlib import Path

from . import _core

# In an editable install they sit beside the compiled module, not beside this file.
_PREFIX = Path(_core.__file__).parent


def get_include() -> str:
    """The directory that holds ``imbstats/imbstats.hpp`` and ``imbstats/imbstats.h``."""
    return str(_PREFIX / "include")


def get_cmake_dir() -> str:
    """The value of ``imbstats_DIR`` with which CMake's ``find_package(imbstats)`` succeeds."""
    return str(_PREFIX / "lib" / "cmake" / "imbstats")
