"""Counting each cell's live neighbours."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _kernels
from fastlife._arrays.boards import as_stack, check_out, readable, warn_of_channels
from fastlife._arrays.options import Boundary, edges_of
from fastlife._rules.masks import checked_mask
from fastlife._shared.api import public
from fastlife._shared.machine import require_memory
from fastlife._shared.types import Array, Edges

_KEPT_MASK_CELLS = 1 << 16  # larger masks would fill too much memory in a cache

Prepared: TypeAlias = tuple[Any, np.dtype[Any], int]  # a counter, its dtype, a board's least axes


@public
def neighbors(
    board: ArrayLike,
    *,
    boundary: Boundary = "dead",
    out: Array | None = None,
    neighborhood: ArrayLike = 1,
) -> Array:
    """Return how many of each cell's neighbours are nonzero.

    The result has the smallest unsigned type that holds the largest possible count, which for
    the usual eight neighbours is uint8.

    Parameters
    ----------
    board : array-like
    boundary
        As for `step`.
    out : ndarray, optional
        Where to put the counts. It needs the result's shape and type, and may not overlap `board`.
    neighborhood : int, str or array of ints
        A radius, a name or a mask, as for `Rule.from_function`. With a mask of one row, the board
        may be 1-D.

    Examples
    --------
    >>> print(neighbors([[1, 1, 0], [0, 1, 0]]))
    [[2 2 2]
     [3 2 2]]
    """
    is_plain = type(neighborhood) in (int, str) and type(boundary) is str
    make: Any = _recent_counter if is_plain else _counter
    counter, dtype, least_axes = make(neighborhood, boundary, _kernels.name)
    counts: Array | None = counter.try_count(board) if out is None else None
    if counts is not None:
        return counts
    array = readable(board, least_axes=least_axes)
    warn_of_channels(array)
    if out is not None:
        check_out(out, array, dtype)
    if out is not None and out.flags.carray:  # contiguous, aligned and writable
        counts = out
    else:
        size = array.size * dtype.itemsize
        require_memory(size, "the result", "count part of the board at a time")
        counts = np.empty(array.shape, dtype)
    if array.size:
        counter.count_neighbours(as_stack(array), as_stack(counts))
    if out is None or out is counts:
        return counts
    out[...] = counts
    return out


def _counter(neighborhood: Any, boundary: Any, backend: str) -> Prepared:
    mask = checked_mask(neighborhood)
    prepare = _recently_prepared if mask.size <= _KEPT_MASK_CELLS else _prepared
    return prepare(mask.tobytes(), mask.dtype, mask.shape, edges_of(boundary), backend)


def _prepared(cells: bytes, dtype: Any, shape: Any, edges: Edges, backend: str) -> Prepared:
    """The mask comes in parts that can key a cache, and `backend` is there only for that."""
    mask = np.frombuffer(cells, dtype).reshape(shape)
    is_on_row = np.count_nonzero(mask) == np.count_nonzero(mask[len(mask) // 2])
    return _kernels.counter_for(mask, edges), np.min_scalar_type(mask.sum()), 1 if is_on_row else 2


_recent_counter, _recently_prepared = lru_cache(64)(_counter), lru_cache(64)(_prepared)
