"""The compiled backend: `_backend.Backend` describes these names.

What both halves share is here, `arrays/` and `plane/` are the halves, and `simd/` has their loops.
"""

from fastlife._native.arrays.cycles import find_cycles, find_period
from fastlife._native.arrays.dispatch import advance, known_rules, try_step
from fastlife._native.arrays.neighbours import count_neighbours
from fastlife._native.arrays.packed import record_history, record_populations
from fastlife._native.plane.hashlife import NodeStore
from fastlife._native.plane.soups import settle
from fastlife._native.plane.tiles import Tiles
from fastlife._native.rules import CompiledRule, instruction_sets

__all__ = [
    "CompiledRule",
    "NodeStore",
    "Tiles",
    "advance",
    "count_neighbours",
    "find_cycles",
    "find_period",
    "instruction_sets",
    "known_rules",
    "record_history",
    "record_populations",
    "settle",
    "try_step",
]
