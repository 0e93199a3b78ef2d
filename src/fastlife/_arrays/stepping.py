"""`step`, `evolve` and `step_packed`. Arguments are checked here, once for every backend."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _kernels
from fastlife._arrays.boards import (
    as_stack,
    check_axes,
    check_out,
    is_on_row,
    is_one_stack,
    list_rows,
    readable,
    report_change,
    writable,
)
from fastlife._arrays.groups import advance, advance_scattered
from fastlife._arrays.options import (
    Boundary,
    Rules,
    Seed,
    edges_of,
    generation_counts,
    groups_for,
    is_one_rule,
    rule_groups,
)
from fastlife._kernels.stepper import Packing
from fastlife._shared.api import brief, integer, public
from fastlife._shared.machine import require_memory, thread_count
from fastlife._shared.types import Array, Integer

# Copying this much takes less time than the checks that step() can then skip for each rule.
_COPIED_BYTES = 1 << 18


@public
def step(
    board: Any,
    generations: ArrayLike = 1,
    *,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
    rng: Seed = None,
) -> None:
    """Advance a board in place.

    Parameters
    ----------
    board : ndarray, list of lists, CPU tensor or writable buffer
        Bools, integers or floats, with any strides. Under a two-state rule nonzero is alive, and
        the result holds 0 and 1. With more states, a cell's value is its state. The last two axes
        are rows and columns; any before them hold independent boards. If the rule looks only along
        a row, a 1-D array or a flat list is a board too.
    generations : int or array of ints
        An array gives each board of a stack its own count.
    rule : str, Rule, a list of them, or an array of truth values of shape (..., 2, 9)
        A list or an array gives each board of a stack its own rule. In an array, ``[0, n]`` is
        birth and ``[1, n]`` survival with n neighbours.
    boundary : {"dead", "wrap", "alive"}, or a pair of them for (rows, columns)
        What lies beyond the edges.
    workers : int, optional
        The most threads to use; -1 is all cores. The default is ``FASTLIFE_NUM_THREADS``, or else
        the cores that are free. Small calls use one, and the result never depends on it.
    rng : np.random.Generator or seed, optional
        The source of chance, for a rule that has any. In a loop, pass one Generator: an integer
        seed would give every call the same noise.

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
    if _kernels.try_step(board, generations, rule, boundary, workers, rng):
        return
    array = readable(board, least_axes=1) if isinstance(board, list) else writable(board)
    check_axes(array, rule)
    rows = list_rows(board, array.ndim) if isinstance(board, list) else None
    _step_array(array, generations, rule, boundary, workers, rng, board)
    if rows and array.size:
        stepped = array.reshape(len(rows), -1).tolist()
        # One call into C, so that Ctrl-C cannot come between two rows.
        list(map(list.__setitem__, rows, [slice(None)] * len(rows), stepped))


def _step_array(
    array: Array,
    generations: Any,
    rule: Any,
    boundary: Any,
    workers: Any,
    rng: Any,
    owner: Any = None,
) -> None:
    counts, most = generation_counts(generations, array.shape[:-2])
    groups = rule_groups(array, rule, boundary, rng, most)
    threads = thread_count(workers, array.size * most)
    if not array.size:
        return
    report_change(owner)
    if is_one_stack(array):
        advance(as_stack(array), None, counts, groups, threads)
    elif is_one_rule(rule) and not groups[0].stepper.is_random:
        advance_scattered(array, counts, groups, threads)
    else:
        copy = as_stack(array)
        advance(copy, None, counts, groups, threads)
        array[...] = copy.reshape(array.shape)


@public
def evolve(
    board: ArrayLike,
    generations: ArrayLike = 1,
    *,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
    rng: Seed = None,
    out: Array | None = None,
) -> Array:
    """Return a board some generations on, as a new array of the same dtype.

    Parameters
    ----------
    board : array-like
        It is left as it is.
    generations, rule, boundary, workers, rng
        As for `step`.
    out : ndarray, optional
        Where to put the result. It needs the board's shape and dtype, and may not overlap it.

    Examples
    --------
    >>> print(evolve([[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]], boundary="wrap"))
    [[0 1 0 0]
     [0 1 0 0]
     [0 1 0 0]]
    """
    if out is None and type(board) is np.ndarray and board.nbytes <= _COPIED_BYTES:
        result = _kernels.active.copy_of(board)
        if _kernels.try_step(result, generations, rule, boundary, workers, rng):
            return result
    array = readable(board, "board", 1, rule)
    if array.ndim != 2:
        check_axes(array, rule)
    if out is not None:
        check_out(out, array, array.dtype)
    return evolved(array, generations, rule, boundary, workers, rng, out)


def evolved(
    array: Array,
    generations: Any,
    rule: Any,
    boundary: Any,
    workers: Any,
    rng: Any = None,
    out: Array | None = None,
) -> Array:
    is_copied = array.nbytes <= _COPIED_BYTES
    if out is None and not is_copied:
        require_memory(array.nbytes, "the result", "use step(), which works in place")
        is_copied = isinstance(rule, list | tuple) and array.nbytes <= _COPIED_BYTES * len(rule)
    if is_copied:
        result = array.copy("K")
        if not _kernels.try_step(result, generations, rule, boundary, workers, rng):
            _step_array(result, generations, rule, boundary, workers, rng)
        if out is None:
            return result
        out[...] = result
        return out
    counts, most = generation_counts(generations, array.shape[:-2])
    groups = rule_groups(array, rule, boundary, rng, most)
    threads = thread_count(workers, array.size * most)
    result = np.empty_like(array) if out is None else out
    target = as_stack(np.asarray(result))
    advance(as_stack(array), target, counts, groups, threads)
    if not is_one_stack(result):
        result[...] = target.reshape(array.shape)
    return result


@public
def backend() -> str:
    """Name the code that runs: "avx512", "avx2", "sse2", "neon", "portable" or "python".

    The best that the processor supports is chosen at import, unless ``FASTLIFE_BACKEND`` names one.
    That may also be "twopass", which is the plain Cython kernel.

    Examples
    --------
    >>> backend() in {"avx512", "avx2", "sse2", "neon", "portable", "twopass", "python"}
    True
    """
    return _kernels.name


@public
def step_packed(
    bits: Any,
    generations: ArrayLike = 1,
    *,
    columns: Integer | None = None,
    bitorder: Literal["big", "little"] = "big",
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> None:
    """Advance in place a board that ``np.packbits(board, axis=-1)`` has packed.

    It needs only a few rows of scratch, so `bits` may be an `np.memmap`.

    Parameters
    ----------
    bits : ndarray, CPU tensor or writable buffer of uint8
        The last two axes are rows and their bytes; any before them hold independent boards.
        Under one of Wolfram's rules it may be a single 1-D row.
    generations : int or array of ints
    columns : int, optional
        The cells in a row, by default eight for each byte. The bits beyond them are ignored, and
        are left 0.
    bitorder : {"big", "little"}
        As it was given to `np.packbits`.
    rule, boundary, workers
        As for `step`. Rules must have two states and the 3x3 neighbourhood.

    Raises
    ------
    TypeError, ValueError
        Before any cell changes, if an argument is bad or `bits` cannot be written through.

    Examples
    --------
    >>> bits = np.packbits([[0, 0, 0], [1, 1, 1], [0, 0, 0]], axis=-1)
    >>> step_packed(bits, columns=3)
    >>> print(np.unpackbits(bits, axis=-1, count=3))
    [[0 1 0]
     [0 1 0]
     [0 1 0]]
    """
    if _kernels.active.try_step_packed(
        bits, generations, columns, bitorder, rule, boundary, workers
    ):
        return
    array = _packed_array(bits, rule)
    if not isinstance(bitorder, str) or bitorder not in ("big", "little"):
        raise ValueError(f"bitorder must be 'big' or 'little', not {brief(bitorder)}")
    packing = Packing(_columns(columns, array.shape[-1]), bitorder, edges_of(boundary)[0])
    groups = groups_for(rule, boundary, array.shape[:-2])
    if any(group.stepper.is_counting for group in groups):
        raise ValueError(
            "step_packed takes only rules with two states, the 3x3 neighbourhood and no chance; "
            "use step() on np.unpackbits(bits, axis=-1)"
        )
    counts, most = generation_counts(generations, array.shape[:-2])
    threads = thread_count(workers, 8 * array.size * most)
    if not array.size:
        return
    report_change(bits)
    stack = array.reshape(-1, *array.shape[-2:])
    for group in groups:
        part = stack[group.boards]
        group.stepper.advance_packed(part, packing, group.counts(counts), threads)
        if not isinstance(group.boards, slice):
            stack[group.boards] = part
    if not is_one_stack(array):
        array[...] = stack.reshape(array.shape)
    if packing.columns % 8 and not np.all(counts):  # stepping clears these bits in other boards
        array[..., -1:] &= np.packbits(np.ones(packing.columns % 8, bool), bitorder=bitorder)


def _packed_array(bits: Any, rule: Any) -> Array:
    array = None if isinstance(bits, list | tuple) else writable(bits, least_axes=0)
    if array is None or array.dtype != np.uint8:
        got = f"a {type(bits).__name__}" if array is None else f"of {array.dtype}"
        raise TypeError(
            f"bits must be an array of uint8, not {got}; pass np.packbits(board, axis=-1), "
            "or use step()"
        )
    if array.ndim == 1 and array.size and is_on_row(rule):
        return array[np.newaxis]
    if array.ndim < 2 and array.size:
        raise ValueError(
            f"bits must have rows and columns, but its shape is {array.shape}; pass "
            "np.packbits(board, axis=-1), since without axis=-1 that flattens the board"
        )
    return array.reshape(0, 0) if array.ndim == 1 else array


def _columns(columns: Any, row_bytes: int) -> int:
    count = 8 * row_bytes if columns is None else integer(columns, "columns")
    if (count + 7) // 8 != row_bytes:
        raise ValueError(
            f"columns is {brief(count)}, but rows of {row_bytes} bytes hold "
            f"{max(0, 8 * row_bytes - 7)} to {8 * row_bytes} cells; pass the board's width"
        )
    return count
