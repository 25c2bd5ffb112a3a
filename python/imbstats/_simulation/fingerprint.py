"""A digest of a trial that is the same in every process and changes when the trial does.

A pickle will not do: it names an importable function without its code, and its bytes depend on
line numbers, on the order of sets and on which objects happen to be shared.
"""

import copyreg
import dis
import functools
import hashlib
import importlib.util
import operator
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from .outcomes import Trial

_ATOMS = (type(None), type(...), bool, int, float, complex, str)
# Its state differs in every process, and each frozen SciPy distribution holds it.
_GLOBAL_RANDOM_STATE = np.random.mtrand._rand


def fingerprint(trial: Trial) -> str:
    """Digest the trial's code and, recursively, the user's code and the values that it names."""
    inner = trial
    while isinstance(inner, functools.partial):
        inner = inner.func
    try:
        return _Walk(_package(getattr(inner, "__module__", None))).digest(trial).hex()
    except Exception as error:  # whatever an object's own pickling raises
        raise TypeError(
            f"a checkpoint must recognise its trial, and this one cannot be examined ({error}): "
            "pass trial_id, and change it whenever the trial changes"
        ) from error


def _package(module: str | None) -> str:
    return (module or "builtins").partition(".")[0]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


class _Walk:
    def __init__(self, home: str) -> None:
        self._home = home  # the trial's own package is followed even if it is installed
        self._digests: dict[int, tuple[object, bytes]] = {}  # holds each object, to keep its id

    def digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return hashlib.sha256(ascii(value).encode()).digest()
        if id(value) not in self._digests:
            self._digests[id(value)] = value, b"cycle"
            state = hashlib.sha256(type(value).__name__.encode())
            if isinstance(value, bytes | bytearray | memoryview):
                state.update(value)
            else:
                for part in self._parts(value):
                    state.update(self.digest(part))
            self._digests[id(value)] = value, state.digest()
        return self._digests[id(value)][1]

    def _is_library(self, module: str | None) -> bool:
        package = _package(module)
        if package == "__main__":
            return False
        if package in sys.modules:
            origin = getattr(sys.modules[package], "__file__", None)
        else:
            origin = getattr(importlib.util.find_spec(package), "origin", None)
        if package in sys.stdlib_module_names:
            # A user's own trace.py or code.py is not the standard library's.
            return origin is None or Path(origin).is_relative_to(Path(site.__file__).parent)
        installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(origin or "").parts)
        return package != self._home and (installed or package == "imbstats")

    def _parts(self, value: Any) -> Any:
        """The values that make `value` what it is."""
        kind = type(value)
        if kind in (tuple, list):
            return value
        if kind in (dict, MappingProxyType):
            return value.items()
        if kind in (set, frozenset):
            return sorted(_Walk(self._home).digest(member) for member in value)
        if kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, value.ravel().view(np.uint8).data
        if kind is CodeType:
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            return (
                value.co_code,
                value.co_consts,
                value.co_names,
                value.co_exceptiontable,
                arguments,
            )
        if kind is FunctionType:
            return self._function(value)
        if kind is MethodType:
            return value.__func__, value.__self__
        if kind is property:
            return (value.fget,)
        if kind is functools.cached_property:
            return (value.func,)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value, {name for name in vars(value) if name[:2] != "__"}, ())
        if value is _GLOBAL_RANDOM_STATE:
            return ()
        from_library = callable(value) and self._is_library(kind.__module__)
        if from_library and hasattr(value, "__wrapped__") and not hasattr(value, "keywords"):
            return (value.__wrapped__,)  # static methods, caches and compilers, but no partial
        if kind is classmethod:
            return (value.__func__,)
        reducer = copyreg.dispatch_table.get(kind, operator.methodcaller("__reduce_ex__", 4))
        reduced = reducer(value)
        if isinstance(reduced, str):
            return (reduced,)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _class(self, kind: type) -> Any:
        if self._is_library(kind.__module__):
            return _package(kind.__module__), kind.__qualname__
        members = {
            name: member
            for name, member in vars(kind).items()
            if (callable(member) or not name.startswith(("__", "_abc_")))
            and not name.startswith("__annotate")  # it holds the whole class body, line numbers too
        }
        return kind.__qualname__, kind.__bases__, members

    def _function(self, function: FunctionType) -> Any:
        origin = function.__globals__.get("__name__", "__main__")
        library = self._is_library(origin)
        name = _package(origin), function.__qualname__
        if library and self._is_library(function.__module__) and "<" not in function.__qualname__:
            return name
        steps = list(_instructions(function.__code__))
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        used = [contents for cell in function.__closure__ or () for contents in _contents(cell)]
        if not library:
            loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
            used += [
                function.__globals__[key] for key in sorted(loaded & set(function.__globals__))
            ]
            used += self._imported(steps, function.__globals__.get("__package__"))
        return (
            name if library else function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            vars(function),
            [self._member(value, names, ()) for value in used],
        )

    def _imported(self, steps: list[dis.Instruction], package: str | None) -> Iterator[ModuleType]:
        """The user's modules that a function imports in its body."""
        for position, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                level, members = steps[position - 2].argval, steps[position - 1].argval
                if level or not self._is_library(step.argval):
                    try:
                        yield __import__(step.argval, {"__package__": package}, {}, members, level)
                    except ImportError:  # optional, or present on the workers only
                        continue

    def _member(self, value: Any, names: set[str], outer: tuple[ModuleType, ...]) -> Any:
        return self._module(value, names, outer) if isinstance(value, ModuleType) else value

    def _module(self, module: ModuleType, names: set[str], outer: tuple[ModuleType, ...]) -> Any:
        """A library's name, or those members of the user's module that are among `names`."""
        if module in outer or self._is_library(module.__name__):
            return (module.__name__,)
        return [
            (name, self._member(vars(module)[name], names, (*outer, module)))
            for name in sorted(names & set(vars(module)))
        ]


def _contents(cell: CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # not assigned yet
        return []
