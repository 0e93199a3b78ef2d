"""`step` and its siblings, and the checks on their arguments.

Pickles name these functions by this package, so they must stay importable from it.
"""

from fastlife._arrays.functions import (
    backend,
    evolve,
    find_cycle,
    history,
    neighbors,
    populations,
    step,
)

__all__ = ["backend", "evolve", "find_cycle", "history", "neighbors", "populations", "step"]
