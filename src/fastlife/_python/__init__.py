"""The fallback, in Python and NumPy. `_backend.Backend` describes these names."""

from fastlife._python.bands import Law
from fastlife._python.hashlife import Store
from fastlife._python.runs import (
    advance,
    find_cycles,
    laws,
    record_history,
    record_populations,
    try_step,
)

Tiles = None

__all__ = [
    "Law",
    "Store",
    "Tiles",
    "advance",
    "find_cycles",
    "laws",
    "record_history",
    "record_populations",
    "try_step",
]
