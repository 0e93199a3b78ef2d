"""Counting neighbours, for rules of the caller's own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _backend
from fastlife._arrays.boards import as_stack, overlaps_itself, readable, warn_of_channels
from fastlife._arrays.options import Boundary, edges_of
from fastlife._shared.machine import require_memory
from fastlife._shared.messages import brief
from fastlife._shared.public import public
from fastlife._shared.types import Array, Bytes


@public
def neighbors(board: ArrayLike, *, boundary: Boundary = "dead", out: Bytes | None = None) -> Bytes:
    """Return how many of each cell's eight neighbours are alive, as uint8.

    Parameters
    ----------
    board : array-like
    boundary
        As for `step`.
    out : ndarray of uint8, optional
        Where to put the counts. It must have the board's shape, and not overlap it.

    Examples
    --------
    >>> print(neighbors([[1, 1, 0], [0, 1, 0]]))
    [[2 2 2]
     [3 2 2]]
    """
    array, compiled = (
        readable(board),
        _backend.edges_for_neighbours(_backend.name, edges_of(boundary)),
    )
    if array.ndim > 2:
        warn_of_channels(array)
    if out is not None:
        _check_out(out, array)
    if out is not None and out.flags.c_contiguous:
        counts = out
    else:
        require_memory(array.size, "the result", "count part of the board at a time")
        counts = np.empty(array.shape, np.uint8)
    if array.size and array.ndim == 2:
        _backend.active.count_neighbours(array, counts, compiled)
    elif array.size:
        _backend.active.count_neighbours(as_stack(array), as_stack(counts), compiled)
    if out is None or out is counts:
        return counts
    out[...] = counts
    return out


def _check_out(out: Any, array: Array) -> None:
    advice = "pass np.empty(board.shape, np.uint8)"
    if not isinstance(out, np.ndarray) or out.dtype != np.uint8:
        got = f"of {out.dtype}" if isinstance(out, np.ndarray) else brief(out)
        raise TypeError(f"out must be an array of uint8, not {got}; {advice}")
    if out.shape != array.shape:
        raise ValueError(f"out has shape {out.shape}, but board has {array.shape}; {advice}")
    if not out.flags.writeable:
        raise ValueError(f"out is read-only; {advice}")
    if overlaps_itself(out) or np.shares_memory(out, array):
        raise ValueError(f"out overlaps the board or itself; {advice}")
