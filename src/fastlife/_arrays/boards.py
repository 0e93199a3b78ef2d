"""Check what callers pass as a board, and hand it on as stacks of (boards, rows, cols)."""

import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from fastlife._arrays.colours import cells_of_picture, has_palette
from fastlife._shared.messages import brief, warn
from fastlife._shared.types import CHANNELS, Array

_USE_EVOLVE = "use board = fastlife.evolve(board), which returns a new array"
_DETACH = "{0} requires gradients, which Life has none of; pass {0}.detach()"
_PICTURE_SIDE = 16  # a smaller array is more likely a stack of narrow boards than a picture
_SQUARE_GREY_SIDE = 4  # hardly anyone means n boards of n rows and one column
_CANNOT_VIEW = (BufferError, RuntimeError, TypeError)
_DLPACK_HOST = (1, 3)  # ordinary memory, and that which CUDA has pinned


class _GradientsError(ValueError, RuntimeError):
    """`step` raises `ValueError` for this. The other functions have raised torch's own error."""


def readable(board: Any, name: str = "board", least_axes: int = 2, rule: Any = None) -> Array:
    """Return an array-like of numbers as an array with enough axes. An empty list passes too.

    The rule, or the rules, say which state each colour of a picture stands for.
    """
    array = board if type(board) is np.ndarray else _convert(board, name, rule)
    if array.dtype.kind not in "biuf":
        got = f"cells of {array.dtype}" if array.ndim else brief(board)
        raise TypeError(
            f"{name} must hold bools, integers or floats, but got {got}; "
            f"pass rows of numbers, in which nonzero is alive{_other_advice(board)}"
        )
    if array.ndim < least_axes and array.shape != (0,):
        raise ValueError(
            f"{name} must have rows and columns, but its shape is {array.shape}; "
            "reshape it, or write [row] for a single row"
        )
    return array


def _other_advice(board: Any) -> str:
    if isinstance(board, str | bytes):
        return ", or give a pattern's text to fastlife.parse()"
    if isinstance(board, Set | Mapping | Iterator):
        return ", or give (row, col) pairs to Universe.from_coords()"
    return ""


def warn_of_channels(array: Any, name: str = "board") -> None:
    if array.ndim < 3 or array.shape[-1] not in CHANNELS:
        return
    rows, cols, channels = array.shape[-3:]
    if min(rows, cols) >= _PICTURE_SIDE or (channels == 1 and rows == cols >= _SQUARE_GREY_SIDE):
        warn(
            f"{name} has shape {array.shape}, like a picture with its channels last, but the last "
            f"two axes are taken as rows and columns; pick one channel with {name}[..., 0], or put "
            f"the channels first with np.moveaxis({name}, -1, -3)"
        )


def one_board(board: Any, name: str = "board", rule: Any = None) -> Array:
    array = readable(board, name, rule=rule)
    if array.ndim > 2:
        raise ValueError(f"{name} must be one board, but its shape is {array.shape}; pick one out")
    return array.reshape(0, 0) if array.ndim == 1 else array


def _convert(board: Any, name: str, rule: Any) -> Array:
    if board is None:
        raise TypeError(
            f"{name} is None; step() works in place and returns None, so call it without "
            f"assigning, or {_USE_EVOLVE}"
        )
    masked = sys.modules.get(
        "numpy.ma"
    )  # slow to import, and absent unless the user has imported it
    parts = board if isinstance(board, list | tuple) else [board]
    if masked and any(isinstance(part, masked.MaskedArray) for part in parts):
        raise TypeError(f"{name} is a masked array, whose mask would be lost; use .filled(0)")
    if hasattr(type(board), "__dask_graph__") and board.__dask_graph__() is not None:
        raise TypeError(f"{name} is a Dask array; use fastlife.dask.evolve, or .compute() it first")
    if hasattr(board, "getbands"):
        return cells_of_picture(board, name, rule)
    if parts and hasattr(parts[0], "getbands"):
        board = [cells_of_picture(p, name, rule) if has_palette(p) else p for p in parts]
    if hasattr(board, "__dlpack__") and not hasattr(board, "__array__"):
        return np.from_dlpack(board)
    try:
        return np.asarray(board)
    except ValueError as error:
        raise ValueError(f"{name} is ragged; make all its rows the same length") from error
    except RuntimeError:
        if any(getattr(part, "requires_grad", False) for part in parts):
            raise _GradientsError(_DETACH.format(name)) from None
        raise


def report_change(board: Any) -> None:
    """Tell torch that a tensor changes in place, so that autograd refuses to use its old value."""
    torch = sys.modules.get("torch")
    if torch and isinstance(board, torch.Tensor) and not board.is_inference():
        with suppress(AttributeError):  # torch before 2.1 has no way to be told
            torch.autograd.graph.increment_version(board)


def writable(board: Any, least_axes: int = 2) -> Array:
    """Return a view through which `step` changes the caller's own cells."""
    if not isinstance(board, np.ndarray) and hasattr(board, "__dlpack__"):
        board = _tensor_view(board)
    array = readable(board, least_axes=least_axes)
    if not isinstance(board, np.ndarray):
        try:
            array = np.asarray(memoryview(board))
        except TypeError:
            raise TypeError(
                f"board is a {type(board).__name__}, which step() cannot change in place; "
                f"pass an array or a list of lists, or {_USE_EVOLVE}"
            ) from None
    if not array.size:
        return array
    if overlaps_itself(array):
        raise ValueError(
            "board has cells that share memory, as a broadcast view does; "
            f"step a copy, or {_USE_EVOLVE}"
        )
    if not array.flags.writeable:
        raise ValueError(f"board is read-only; step a copy, or {_USE_EVOLVE}")
    return array


def _tensor_view(tensor: Any) -> Array:
    if getattr(tensor, "requires_grad", False):
        raise ValueError(_DETACH.format("board"))
    if hasattr(tensor, "is_neg") and tensor.is_neg():  # DLPack gives its memory, without the sign
        raise ValueError(
            "board is a view that negates its memory, so live cells would read -1; step "
            "board.resolve_neg(), which is a copy"
        )
    if tensor.__dlpack_device__()[0] not in _DLPACK_HOST:
        raise ValueError("board is on another device; move it to the CPU first, as with .cpu()")
    with suppress(*_CANNOT_VIEW):
        if (view := np.from_dlpack(tensor)).flags.writeable or not view.size:
            return view
    # Older versions of DLPack have no bools, and cannot say that memory is writable. __array__ can,
    # but it may also give a copy, and then a second call gives another.
    try:
        view, again = np.asarray(tensor), np.asarray(tensor)
    except _CANNOT_VIEW as error:
        raise TypeError(
            f"board is a tensor that NumPy cannot view ({error}); convert it to dense uint8"
        ) from error
    if not (view.flags.writeable and np.may_share_memory(view, again)):
        raise ValueError(f"board is immutable or read-only, as JAX's arrays are; {_USE_EVOLVE}")
    return view


def overlaps_itself(array: Array) -> bool:
    if array.flags.forc:
        return False
    # If any two cells overlap, then for some axis its first slice overlaps one of its later slices.
    parts = (array[(0,) * axis] for axis in range(array.ndim))
    return any(np.shares_memory(part[:1], part[1:]) for part in parts)


def list_rows(board: list[Any], axes: int) -> list[list[Any]]:
    """Return the innermost lists, having checked that writing to each changes only that row."""
    rows = [board]
    for _ in range(axes - 1):
        rows = [row for outer in rows for row in outer]
        for row in rows:
            if not isinstance(row, list):
                raise TypeError(
                    f"board is a list that holds a {type(row).__name__}, and step() changes only "
                    f"lists of lists; pass one array, or {_USE_EVOLVE}"
                )
    if rows and rows[0] and len(set(map(id, rows))) < len(rows):
        raise ValueError(
            "board has rows that are the same list, as in [[0] * cols] * rows; "
            "build it as [[0] * cols for _ in range(rows)]"
        )
    return rows


def is_one_stack(array: Array) -> bool:
    """Say whether one stride reaches every board, so that `as_stack` gives a view."""
    if array.ndim <= 3:
        return True
    axes = [axis for axis in range(array.ndim - 2) if array.shape[axis] > 1]
    return all(array.strides[a] == array.strides[b] * array.shape[b] for a, b in pairwise(axes))


def as_stack(array: Array) -> Array:
    """Reshape to (boards, rows, cols). That makes a copy unless `is_one_stack` is true."""
    return array[np.newaxis] if array.ndim == 2 else array.reshape(-1, *array.shape[-2:])


def check_out(out: Any, array: Array, dtype: np.dtype[Any]) -> None:
    """Check an array that is to take a result of the board's shape."""
    error: type[Exception]
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        got = f"of {out.dtype}" if isinstance(out, np.ndarray) else brief(out)
        error, cause = TypeError, f"must be an array of {dtype}, not {got}"
    elif out.shape != array.shape:
        error, cause = ValueError, f"has shape {out.shape}, but board has {array.shape}"
    elif not out.flags.writeable:
        error, cause = ValueError, "is read-only"
    elif overlaps_itself(out) or np.shares_memory(out, array):
        error, cause = ValueError, "overlaps the board or itself"
    else:
        return
    raise error(f"out {cause}; pass np.empty(board.shape, np.{dtype.name})")
