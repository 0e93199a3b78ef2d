"""Conway's Game of Life for NumPy: in place on arrays, or on the unbounded plane."""

from fastlife._arrays import backend, evolve, find_cycle, history, neighbors, populations, step
from fastlife._cycle import Cycle
from fastlife._patterns import pattern, pattern_names
from fastlife._rule import Rule
from fastlife._universe import Universe, parse, read

__version__ = "0.1.0"

__all__ = [
    "Cycle",
    "Rule",
    "Universe",
    "__version__",
    "backend",
    "evolve",
    "find_cycle",
    "history",
    "neighbors",
    "parse",
    "pattern",
    "pattern_names",
    "populations",
    "read",
    "step",
]

# Pickles name a class by its module, and only the public one is promised to last.
Cycle.__module__ = Rule.__module__ = Universe.__module__ = __name__
