"""The fallback, in Python and NumPy. It offers the same names as `compiled`."""

from typing import Any

import numpy as np

from fastlife._kernels.fallback.counting import Counter, CountingStepper
from fastlife._kernels.fallback.hashlife import HashLife, NodeStore
from fastlife._kernels.fallback.strips import TableStepper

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


_MAX_CELLS = 1 << 20  # beyond this the checks are under a fiftieth of the call

known_steppers: dict[Any, dict[Any, Any]] = {}


def try_step(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> bool:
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


def try_step_packed(*arguments: Any) -> bool:
    """Unpacking takes far longer than the checks, so no call skips them."""
    return False
