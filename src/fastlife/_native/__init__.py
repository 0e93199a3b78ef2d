"""The compiled backend. `_backend.Backend` describes these names.

`arrays/` steps arrays, `plane/` steps the plane, and `simd/` has the inner loops of both.
"""

from fastlife._native.arrays.dispatch import known_steppers, try_step, try_step_packed
from fastlife._native.plane.hashlife import HashLife
from fastlife._native.plane.nodes import NodeStore
from fastlife._native.plane.soups import settle
from fastlife._native.plane.tiles import Tiles
from fastlife._native.rules import instruction_sets
from fastlife._native.steppers import CountingStepper, TableStepper, counter_for

__all__ = [
    "CountingStepper",
    "HashLife",
    "NodeStore",
    "TableStepper",
    "Tiles",
    "counter_for",
    "instruction_sets",
    "known_steppers",
    "settle",
    "try_step",
    "try_step_packed",
]
