"""Conway's Game of Life for NumPy: in place on arrays, or on the unbounded plane."""

from fastlife._arrays import backend, evolve, find_cycle, history, neighbors, populations, step
from fastlife._cycle import Cycle
from fastlife._rule import Rule

__version__ = "0.1.0"

__all__ = [
    "Cycle",
    "Rule",
    "__version__",
    "backend",
    "evolve",
    "find_cycle",
    "history",
    "neighbors",
    "populations",
    "step",
]

# Pickles name a class by its module, and only the public one is promised to last.
Cycle.__module__ = Rule.__module__ = __name__
