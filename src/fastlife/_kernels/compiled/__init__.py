"""The compiled backend. `_kernels.Backend` describes these names.

`arrays/` steps arrays, `plane/` steps the plane, and `simd/` has the inner loops of both.
"""

from fastlife._kernels.compiled.arrays.dispatch import known_steppers, try_step, try_step_packed
from fastlife._kernels.compiled.plane.hashlife import HashLife
from fastlife._kernels.compiled.plane.nodes import NodeStore
from fastlife._kernels.compiled.plane.soups import settle
from fastlife._kernels.compiled.plane.tiles import Tiles
from fastlife._kernels.compiled.rules import instruction_sets
from fastlife._kernels.compiled.steppers import CountingStepper, TableStepper, counter_for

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
