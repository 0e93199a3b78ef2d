"""`step` and its siblings, and the checks on their arguments.

Pickles name these functions by this package, so they must stay importable from it.
"""

from fastlife._arrays.neighbours import neighbors
from fastlife._arrays.runs import find_cycle, frames, history, populations
from fastlife._arrays.stepping import backend, evolve, step, step_packed

__all__ = [
    "backend",
    "evolve",
    "find_cycle",
    "frames",
    "history",
    "neighbors",
    "populations",
    "step",
    "step_packed",
]
