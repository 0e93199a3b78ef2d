"""The fallback, in Python and NumPy. `_backend.Backend` describes these names."""

from fastlife._python.hashlife import NodeStore
from fastlife._python.runs import (
    advance,
    find_cycles,
    known_rules,
    record_history,
    record_populations,
    try_step,
)
from fastlife._python.strips import CompiledRule

Tiles = None

__all__ = [
    "CompiledRule",
    "NodeStore",
    "Tiles",
    "advance",
    "find_cycles",
    "known_rules",
    "record_history",
    "record_populations",
    "try_step",
]
