"""The compiled backend. `_backend.Backend` describes these names."""

from fastlife._native.cycles import find_cycles
from fastlife._native.hashlife import Store
from fastlife._native.packed import record_history, record_populations
from fastlife._native.routes import advance, laws, try_step
from fastlife._native.simd import Law, instruction_sets
from fastlife._native.tiles import Tiles

__all__ = [
    "Law",
    "Store",
    "Tiles",
    "advance",
    "find_cycles",
    "instruction_sets",
    "laws",
    "record_history",
    "record_populations",
    "try_step",
]
