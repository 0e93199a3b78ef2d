"""`step_packed`, for boards that are kept at one bit a cell."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _kernels
from fastlife._arrays.boards import is_one_stack, report_change, writable
from fastlife._arrays.options import Boundary, edges_of, generation_counts
from fastlife._arrays.rules import Rules, groups_for
from fastlife._kernels.stepper import Packing
from fastlife._shared.integers import integer
from fastlife._shared.messages import brief
from fastlife._shared.public import public
from fastlife._shared.types import Array, Integer
from fastlife._shared.workers import thread_count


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
    array = _packed_array(bits)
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


def _packed_array(bits: Any) -> Array:
    array = None if isinstance(bits, list | tuple) else writable(bits, least_axes=0)
    if array is None or array.dtype != np.uint8:
        got = f"a {type(bits).__name__}" if array is None else f"of {array.dtype}"
        raise TypeError(
            f"bits must be an array of uint8, not {got}; pass np.packbits(board, axis=-1), "
            "or use step()"
        )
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
