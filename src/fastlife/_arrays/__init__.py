"""`step` and its siblings, and the checks on their arguments.

Pickles name these functions by this package, so they must stay importable from it.
"""

from fastlife._arrays.neighbours import neighbors  # noqa: F401
from fastlife._arrays.runs import find_cycle, frames, history, populations  # noqa: F401
from fastlife._arrays.stepping import backend, evolve, step, step_packed  # noqa: F401
