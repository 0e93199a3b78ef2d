"""Life on arrays. Defaults and errors are settled here, once for every backend."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _backend
from fastlife._arrays.boards import as_stack, list_rows, readable, stack_views, writable
from fastlife._arrays.cycle import Cycle
from fastlife._arrays.options import (
    Boundary,
    compiled_rule,
    edges_of,
    generation_count,
    generation_counts,
)
from fastlife._rules.rule import Rule
from fastlife._shared.machine import require_memory
from fastlife._shared.public import public
from fastlife._shared.types import Array, Bytes, Integer, Ints
from fastlife._shared.workers import thread_count

# Copying this much takes less time than the checks that step() can then skip.
_COPIED_BYTES = 1 << 18
# A search may end long before its limit, so threads are chosen as if for this many generations.
_TYPICAL_LIFETIME = 1000


@public
def step(
    board: Any,
    generations: ArrayLike = 1,
    *,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> None:
    """Advance a board in place.

    Parameters
    ----------
    board : ndarray, list of lists or writable buffer
        Bools, integers or floats, with any strides. Nonzero is alive, and the result holds 0 and
        1. The last two axes are rows and columns; any before them hold independent boards.
    generations : int or array of ints
        An array gives each board of a stack its own count.
    rule : str or Rule
    boundary : {"dead", "wrap", "alive"}, or a pair of them for (rows, columns)
        What lies beyond the edges.
    workers : int, optional
        The most threads to use; -1 is all cores. The default is ``FASTLIFE_NUM_THREADS``, or else
        all cores. Small calls use one, and the result never depends on it.

    Raises
    ------
    TypeError, ValueError
        Before any cell changes, if an argument is bad or the board cannot be written through.

    Examples
    --------
    >>> board = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]], np.uint8)
    >>> step(board)
    >>> print(board)
    [[0 1 0]
     [0 1 0]
     [0 1 0]]
    """
    if not _backend.try_step(board, generations, rule, boundary, workers):
        (_step_lists if isinstance(board, list) else _step_array)(
            board, generations, rule, boundary, workers
        )


def _step_array(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> None:
    array, compiled = writable(board), compiled_rule(rule, boundary)
    counts, most = generation_counts(generations, array.shape[:-2])
    threads = thread_count(workers, array.size * most)
    if array.size:
        for stack, stack_counts in stack_views(array, counts):
            _backend.active.advance(stack, None, stack_counts, compiled, threads)


def _step_lists(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> None:
    array = readable(board)
    rows = list_rows(board, array.ndim)
    step(array, generations, rule=rule, boundary=boundary, workers=workers)
    if array.size:
        stepped = array.reshape(len(rows), -1).tolist()
        # One call into C, so that Ctrl-C cannot come between two rows.
        list(map(list.__setitem__, rows, [slice(None)] * len(rows), stepped))


@public
def evolve(
    board: ArrayLike,
    generations: ArrayLike = 1,
    *,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> Array:
    """Return a board some generations on, as a new array of the same dtype.

    The arguments are those of `step`, but `board` may be any array-like and is left as it is.

    Examples
    --------
    >>> print(evolve([[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]], boundary="wrap"))
    [[0 1 0 0]
     [0 1 0 0]
     [0 1 0 0]]
    """
    array = readable(board)
    if array.ndim == 2 and array.nbytes <= _COPIED_BYTES:
        result = array.copy(order="K")
        step(result, generations, rule=rule, boundary=boundary, workers=workers)
        return result
    compiled = compiled_rule(rule, boundary)
    counts, most = generation_counts(generations, array.shape[:-2])
    threads = thread_count(workers, array.size * most)
    if not array.size:
        return array.copy()
    require_memory(array.nbytes, "the result", "use step(), which works in place")
    source = as_stack(array)
    result = np.empty_like(source)
    _backend.active.advance(source, result, counts.reshape(-1), compiled, threads)
    return result.reshape(array.shape)


@public
def history(
    board: ArrayLike,
    generations: Integer,
    *,
    every: Integer = 1,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> Bytes:
    """Return generations 0, `every`, ``2 * every`` and so on, up to `generations`.

    The other arguments are those of `evolve`.

    Returns
    -------
    ndarray of uint8, shape ``(generations // every + 1, *board.shape)``

    Raises
    ------
    MemoryError
        Before any work, if the result is larger than the machine's memory.

    Examples
    --------
    >>> print(history([[1, 1, 1]], 2)[:, 0])
    [[1 1 1]
     [0 1 0]
     [0 0 0]]
    """
    array, compiled = readable(board), compiled_rule(rule, boundary)
    frames, stride, threads = _blank_frames(
        array, array.shape, np.uint8, generations, every, workers
    )
    if array.size:
        np.not_equal(array, 0, out=frames[0].view(bool))
        stacks = frames.reshape(len(frames), -1, *array.shape[-2:])
        _backend.active.record_history(stacks, stride, compiled, threads)
    return frames


@public
def populations(
    board: ArrayLike,
    generations: Integer,
    *,
    every: Integer = 1,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> Ints:
    """Count the live cells of each frame that `history` would return, without keeping any.

    Returns
    -------
    ndarray of int64, shape ``(generations // every + 1, *board.shape[:-2])``

    Examples
    --------
    >>> print(populations([[1, 1, 1]], 3))
    [3 1 0 0]
    """
    array, compiled = readable(board), compiled_rule(rule, boundary)
    stack = array.shape[:-2]
    counts, stride, threads = _blank_frames(array, stack, np.int64, generations, every, workers)
    if array.size:
        flat = counts.reshape(len(counts), -1)
        _backend.active.record_populations(as_stack(array), flat, stride, compiled, threads)
    return counts


def _blank_frames(
    array: Array, shape: tuple[int, ...], dtype: Any, generations: Any, every: Any, workers: Any
) -> tuple[Array, int, int]:
    """Return zeros for the frames of a run, the generations between them and the threads."""
    total, stride = generation_count(generations), generation_count(every, "every", least=1)
    threads = thread_count(workers, array.size * total)
    frames = total // stride + 1
    size = frames * max(1, math.prod(shape)) * np.dtype(dtype).itemsize
    require_memory(size, f"a result of {frames:,} frames", "raise every, or lower generations")
    return np.zeros((frames, *shape), dtype), stride, threads


@public
def find_cycle(
    board: ArrayLike,
    max_generations: Integer,
    *,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> Cycle:
    """Find the first generation that recurs within `max_generations`, and its period.

    The search is exact, and keeps a few copies of a board rather than its history. The other
    arguments are those of `evolve`.

    Examples
    --------
    >>> board = np.zeros((8, 8), np.uint8)
    >>> board[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    >>> find_cycle(board, 100, boundary="wrap")
    Cycle(start=0, period=32, shift=(0, 0))
    """
    array, compiled = readable(board), compiled_rule(rule, boundary)
    limit = generation_count(max_generations, "max_generations")
    threads = thread_count(workers, array.size * min(limit, _TYPICAL_LIFETIME))
    stack = array.shape[:-2]
    if array.size:
        start, period = _backend.active.find_cycles(as_stack(array), limit, compiled, threads)
    else:
        start, period = np.full(stack, 0 if limit else -1), np.full(stack, 1 if limit else -1)
    if not stack:
        return Cycle(start.item(), period.item())
    return Cycle(start.reshape(stack), period.reshape(stack))


@public
def neighbors(board: ArrayLike, *, boundary: Boundary = "dead") -> Bytes:
    """Return how many of each cell's eight neighbours are alive, as uint8.

    Examples
    --------
    >>> print(neighbors([[1, 1, 0], [0, 1, 0]]))
    [[2 2 2]
     [3 2 2]]
    """
    from fastlife._python.strips import count_neighbors  # spares other calls loading the fallback

    array, edges = readable(board), edges_of(boundary)
    require_memory(array.size, "the result", "count part of the board at a time")
    counts = np.empty(array.shape, np.uint8)
    if array.size:
        count_neighbors(as_stack(array), as_stack(counts), edges)
    return counts


@public
def backend() -> str:
    """Name the code that runs: "avx512", "avx2", "sse2", "neon", "portable" or "python".

    The best that the processor supports is chosen at import, unless ``FASTLIFE_BACKEND`` names one.

    Examples
    --------
    >>> backend() in {"avx512", "avx2", "sse2", "neon", "portable", "python"}
    True
    """
    return _backend.name
