"""The fallback, in Python and NumPy. `_backend.Backend` describes these names."""

from fastlife._python.hashlife import HashLife
from fastlife._python.nodes import NodeStore
from fastlife._python.shortcut import known_steppers, try_step
from fastlife._python.strips import TableStepper, count_neighbours

Tiles = settle = None

__all__ = [
    "HashLife",
    "NodeStore",
    "TableStepper",
    "Tiles",
    "count_neighbours",
    "known_steppers",
    "settle",
    "try_step",
]
