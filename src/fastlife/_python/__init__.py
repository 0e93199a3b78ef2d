"""The fallback, in Python and NumPy. `_backend.Backend` describes these names."""

from fastlife._python.counting import Counter, CountingStepper
from fastlife._python.hashlife import HashLife
from fastlife._python.nodes import NodeStore
from fastlife._python.shortcut import known_steppers, try_step, try_step_packed
from fastlife._python.tables import TableStepper

Tiles = settle = None
counter_for = Counter

__all__ = [
    "CountingStepper",
    "HashLife",
    "NodeStore",
    "TableStepper",
    "Tiles",
    "counter_for",
    "known_steppers",
    "settle",
    "try_step",
    "try_step_packed",
]
