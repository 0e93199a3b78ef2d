"""The fallback, in Python and NumPy. Its names and their docstrings are a backend's interface.

Each backend takes only its own steppers and stores as arguments.
"""

from typing import Any

import numpy as np

from fastlife._kernels.fallback.counting import Counter, CountingStepper
from fastlife._kernels.fallback.hashlife import HashLife, NodeStore
from fastlife._kernels.fallback.strips import TableStepper
from fastlife._shared.types import Array, Bytes

__all__ = ["Counter", "CountingStepper", "HashLife", "NodeStore", "TableStepper"]

# Only compiled code has these two: see compiled/plane/tiles.pxi and soups.pxi.
Tiles: Any = None
settle: Any = None

_MAX_CELLS = 1 << 20  # beyond this the checks are under a fiftieth of the call

# `try_step` looks here for a stepper, by a rule's text or a `Rule`'s key, and then by the boundary.
known_steppers: dict[Any, dict[Any, Any]] = {}
forget_steppers = known_steppers.clear


def try_step(
    board: Any, generations: Any, rule: Any, boundary: Any, workers: Any, rng: Any
) -> bool:
    """Step a board that needs no checks and return True, or do nothing and return False."""
    if not (
        type(board) is np.ndarray
        and type(generations) is int
        and type(rule) is type(boundary) is str
        and (generations, workers, board.ndim) == (1, None, 2)
        and 0 < board.size <= _MAX_CELLS
        and board.dtype.kind in "biuf"
        and board.flags.c_contiguous
        and board.flags.writeable
        and isinstance(stepper := known_steppers.get(rule, {}).get(boundary), TableStepper)
    ):
        return False
    stepper.step_once(board[None])
    return True


def copy_of(board: Array) -> Array:
    """Return a copy whose axes lie in memory as the board's do, for `evolve` to step."""
    return board.copy("K")


def try_step_packed(*arguments: Any) -> bool:
    """The same for `step_packed`. Here unpacking takes far longer than the checks."""
    return False


def try_mean_colours(states: Bytes, side: int, palette: Bytes) -> Bytes | None:
    """Shrink a board to the mean colours of its live cells, or leave that to `squares.py`."""
    return None
