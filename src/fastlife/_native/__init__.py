"""The compiled backend: `_backend.Backend` describes these names.

What both halves share is here, `arrays/` and `plane/` are the halves, and `simd/` has their loops.
"""

from fastlife._native.arrays.cycles import find_cycles
from fastlife._native.arrays.dispatch import advance, known_rules, try_step
from fastlife._native.arrays.packed import record_history, record_populations
from fastlife._native.plane.hashlife import NodeStore
from fastlife._native.plane.tiles import Tiles
from fastlife._native.rules import CompiledRule, instruction_sets

__all__ = [
    "CompiledRule",
    "NodeStore",
    "Tiles",
    "advance",
    "find_cycles",
    "instruction_sets",
    "known_rules",
    "record_history",
    "record_populations",
    "try_step",
]
