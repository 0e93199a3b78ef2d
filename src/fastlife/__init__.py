"""Conway's Game of Life for NumPy: in place on arrays, or on the unbounded plane."""

import importlib as _importlib
import sys as _sys
import types as _types
import typing as _typing

from fastlife._arrays.neighbours import neighbors
from fastlife._arrays.runs import Cycle, find_cycle, frames, history, populations
from fastlife._arrays.stepping import backend, evolve, step, step_packed
from fastlife._rules.rule import Rule

__version__ = "0.4.0"

__all__ = [
    "Census",
    "Cycle",
    "Rule",
    "Universe",
    "__version__",
    "animate",
    "backend",
    "census",
    "evolve",
    "find_cycle",
    "frames",
    "history",
    "neighbors",
    "parse",
    "pattern",
    "pattern_names",
    "populations",
    "read",
    "render",
    "soups",
    "step",
    "step_packed",
]

if _typing.TYPE_CHECKING:
    from fastlife._objects.census import Census, census
    from fastlife._objects.soups import soups
    from fastlife._patterns import pattern, pattern_names
    from fastlife._pictures import animate, render
    from fastlife._plane.reading import parse, read
    from fastlife._plane.universe import Universe
else:
    # These load at first use, so that a program that only steps arrays starts quickly.
    _HOMES = {
        **dict.fromkeys(["Census", "census"], "_objects.census"),
        "soups": "_objects.soups",
        **dict.fromkeys(["pattern", "pattern_names"], "_patterns"),
        **dict.fromkeys(["animate", "render"], "_pictures"),
        "Universe": "_plane.universe",
        **dict.fromkeys(["parse", "read"], "_plane.reading"),
    }

    def __getattr__(name: str) -> object:
        if name == "dask":
            return _importlib.import_module("fastlife.dask")
        if name not in _HOMES:
            raise AttributeError(f"module 'fastlife' has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(f"fastlife.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

    def _moved(name: str) -> object:
        if name == "Author":
            return _importlib.import_module("fastlife._plane.cells.forms").Author
        return __getattr__(name)

    # Pickles from earlier releases name these modules, which have since moved.
    for _old in ("fastlife._universe", "fastlife._cells", "fastlife._cells.pattern"):
        _sys.modules[_old] = _types.ModuleType(_old)
        _sys.modules[_old].__getattr__ = _moved
