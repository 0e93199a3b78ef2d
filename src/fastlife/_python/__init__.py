"""The fallback, in Python and NumPy. `_backend.Backend` describes these names."""

from fastlife._python.hashlife import NodeStore
from fastlife._python.runs import (
    advance,
    find_cycles,
    find_period,
    known_rules,
    record_history,
    record_populations,
    try_step,
)
from fastlife._python.strips import CompiledRule, count_neighbours

Tiles = settle = None

__all__ = [
    "CompiledRule",
    "NodeStore",
    "Tiles",
    "advance",
    "count_neighbours",
    "find_cycles",
    "find_period",
    "known_rules",
    "record_history",
    "record_populations",
    "settle",
    "try_step",
]
