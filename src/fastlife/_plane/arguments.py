"""Check the positions, windows and coordinates that callers give a `Universe`."""

from typing import Any

import numpy as np

from fastlife._arrays.boards import check_states, readable
from fastlife._plane.cells.blocks import Blocks, group
from fastlife._plane.cells.forms import Snapshot, from_states, joined, split_states
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief, integer, warn
from fastlife._shared.types import MAX_BITS, Array, Bounds, Ints

LIMIT = (1 << MAX_BITS) - 1
_LEAST = -LIMIT
_HOW_TO_INDEX = "index a Universe as u[row, col] or u[top:bottom, left:right]"


def position(value: Any, name: str) -> int:
    return integer(value, name, least=_LEAST, most=LIMIT)


def positions(values: Any, name: str, parts: tuple[str, ...]) -> list[int]:
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != len(parts):
        raise (ValueError if isinstance(values, tuple | list) else TypeError)(
            f"{name} must be ({', '.join(parts)}), not {brief(values)}"
        )
    return [
        position(value, f"the {part} of {name}") for value, part in zip(values, parts, strict=True)
    ]


def window_of(bounds: Any) -> Bounds:
    top, left, bottom, right = positions(bounds, "bounds", ("top", "left", "bottom", "right"))
    if bottom < top or right < left:
        raise ValueError(f"bounds must be (top, left, bottom, right) in order, not {brief(bounds)}")
    return Bounds(top, left, bottom, right)


def cells_of(board: Array, top: int, left: int, states: int) -> Snapshot:
    if states > 2:
        check_states(board, states)
        return from_states(board, top, left)
    _warn_of_coords(board)
    return Blocks.from_array(board, top, left)


def _warn_of_coords(board: Array) -> None:
    """A board of two columns that holds several different numbers is likely a list of places."""
    if board.shape[1] == 2 and board.dtype.kind in "iu" and len(np.unique(board[board != 0])) > 1:
        warn(
            "board looks like (row, col) pairs, but is taken as two columns of cells; "
            "for pairs, use Universe.from_coords"
        )


def cells_at(coords: Any, states: Any, state_count: int) -> Snapshot:
    rows, cols, top, left = _places(coords)
    if states is None:
        return Blocks.from_cells(rows, cols, top, left)
    values = readable([states] if np.isscalar(states) else states, "states", 0)
    if values.shape not in ((), (1,), rows.shape):
        raise ValueError(
            f"states has shape {values.shape}, but there are {len(rows):,} coords; give one state, "
            "or one for each"
        )
    check_states(values, state_count, "states")
    values = np.broadcast_to(values if state_count > 2 else values != 0, rows.shape)
    lasts = len(rows) - 1 - group(rows[::-1], cols[::-1])[0]
    masks = split_states(values[lasts].astype(np.uint8))
    return joined([Blocks.from_cells(rows[lasts[m]], cols[lasts[m]], top, left) for m in masks])


def _places(coords: Any) -> tuple[Ints, Ints, int, int]:
    """Return the rows and columns, and the cell from which they are counted."""
    if not isinstance(coords, np.ndarray | list | tuple):
        try:
            coords = list(coords)
        except TypeError:
            raise TypeError(f"coords must be (row, col) pairs, not {brief(coords)}") from None
    # As objects, because NumPy would turn a list that mixes huge and negative integers to floats.
    array = coords if isinstance(coords, np.ndarray) else np.array(coords, object)
    if array.shape[1:] != (2,) and array.shape != (0,):
        raise ValueError(f"coords must be (row, col) pairs, of shape (n, 2), not {array.shape}")
    array, top, left = array.reshape(-1, 2), 0, 0
    if array.size and array.dtype.kind != "i":
        array = np.array([position(n, "a coordinate") for n in array.flat], object).reshape(-1, 2)
        top, left = (array.min(axis=0) + array.max(axis=0) + 1) // 2
        array = array - np.array([top, left], object)
    try:
        rows, cols = np.asarray(array, np.int64).T
    except OverflowError:
        raise OverflowError("coords span more than 2^64; assign such cells one by one") from None
    return rows, cols, top, left


def is_cell(key: Any) -> bool:
    if not isinstance(key, tuple) or len(key) != 2:
        raise TypeError(f"{_HOW_TO_INDEX}, not with {brief(key)}")
    return not isinstance(key[0], slice) and not isinstance(key[1], slice)


def cell_at(key: tuple[Any, Any]) -> tuple[int, int]:
    return position(key[0], "a row"), position(key[1], "a column")


def is_open(key: tuple[Any, Any]) -> bool:
    for part in key:
        if isinstance(part, slice) and (part.start is None or part.stop is None):
            return True
    return False


def window_at(key: tuple[Any, Any], whole: Bounds) -> tuple[Bounds, tuple[int, ...]]:
    """Return a key's window, with open ends at the edges of `whole`, and the shape it selects."""
    spans, shape = [], []
    for axis, part, name in (0, key[0], "a row"), (1, key[1], "a column"):
        if not isinstance(part, slice):
            spans.append((start := position(part, name), start + 1))
            continue
        if part.step is not None and position(part.step, "a step") != 1:
            raise ValueError(f"{_HOW_TO_INDEX}, without a step; slice the array that it returns")
        start = whole[axis] if part.start is None else position(part.start, name)
        stop = max(start, whole[axis + 2] if part.stop is None else position(part.stop, name))
        spans.append((start, stop))
        shape.append(stop - start)
    (top, bottom), (left, right) = spans
    return Bounds(top, left, bottom, right), tuple(shape)


def assigned(value: Any, shape: tuple[int, ...], rule: RuleSpec) -> Array:
    """Return one state, with no axes, or else cells of this shape."""
    states = rule.states
    if isinstance(value, int):
        return np.array(value != 0 if states == 2 else integer(+value, "a state", most=states - 1))
    cells = readable([[value]] if np.isscalar(value) else value, "the value", 0, rule)
    if states > 2:
        check_states(cells, states, "the value")
        cells = cells.astype(np.uint8)
    if cells.size == 1:
        return np.array(cells.reshape(()) != 0) if states == 2 else cells.reshape(())
    try:
        return np.broadcast_to(cells if states > 2 or cells.dtype == bool else cells != 0, shape)
    except ValueError:
        raise ValueError(
            f"the value has shape {cells.shape}, but the window has {brief(shape)}; make them match"
        ) from None


def name(value: Any) -> str | None:
    if not isinstance(value, str | None):
        raise TypeError(f"name must be a string or None, not {brief(value)}")
    return value


def texts(comments: Any) -> list[str]:
    if not isinstance(comments, list | tuple) or not all(isinstance(c, str) for c in comments):
        raise TypeError(f"comments must be a list of strings, not {brief(comments)}")
    return list(comments)


def memory(size: Any) -> int:
    return min(integer(size, "max_memory", least=1), 1 << 62)
