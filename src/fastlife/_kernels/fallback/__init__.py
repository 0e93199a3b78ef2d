"""The fallback, in Python and NumPy. `_kernels.Backend` describes these names."""

from fastlife._kernels.fallback.counting import Counter, CountingStepper
from fastlife._kernels.fallback.hashlife import HashLife
from fastlife._kernels.fallback.nodes import NodeStore
from fastlife._kernels.fallback.shortcut import known_steppers, try_step, try_step_packed
from fastlife._kernels.fallback.tables import TableStepper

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
