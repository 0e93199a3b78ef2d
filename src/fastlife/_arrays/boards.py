"""Check what callers pass as a board, be it a tensor or a picture, and that it holds states."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from fastlife._rules import palettes
from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief, warn
from fastlife._shared.types import CHANNELS, PICTURE_SIDE, SQUARE_GREY_SIDE, Array, Bytes

_USE_EVOLVE = "use board = fastlife.evolve(board), which returns a new array"
_DETACH = "{0} requires gradients, which Life has none of; pass {0}.detach()"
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
        raise _too_few_axes(array, name)
    return array


def _too_few_axes(array: Any, name: str, more_advice: str = "") -> ValueError:
    return ValueError(
        f"{name} must have rows and columns, but its shape is {array.shape}; "
        f"reshape it, or write [row] for a single row{more_advice}"
    )


def is_on_row(rule: Any) -> bool:
    return isinstance(rule, str | Rule) and spec_of(rule).is_on_row


def check_axes(array: Any, rule: Any, name: str = "board") -> None:
    """Refuse a 1-D board unless its rule looks only along a row, and warn of a colour picture."""
    if array.ndim > 2:
        warn_of_channels(array, name)
    elif array.ndim == 1 and array.size and not is_on_row(rule):
        advice = ". A 1-D board needs a rule that looks only along a row, such as 'W30'"
        raise _too_few_axes(array, name, advice)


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
    if min(rows, cols) >= PICTURE_SIDE or (channels == 1 and rows == cols >= SQUARE_GREY_SIDE):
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
    masked = sys.modules.get("numpy.ma")  # slow to import, and absent unless the user has done so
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


def writable(board: Any, least_axes: int = 1) -> Array:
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
    if array.ndim == 2:
        return array[np.newaxis]
    if array.ndim == 1:
        return array[np.newaxis, np.newaxis]
    return array.reshape(-1, *array.shape[-2:])


def check_out(out: Any, array: Array, dtype: np.dtype[Any]) -> None:
    """Check an array that is to take a result of the board's shape."""
    error: type[Exception]
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        got = f"of {out.dtype}" if isinstance(out, np.ndarray) else brief(out)
        error, cause = TypeError, f"must be an array of {dtype}, not {got}"
    elif out.shape != array.shape:
        error, cause = ValueError, f"has shape {out.shape}, but board has {array.shape}"
    elif not (flags := out.flags).writeable:
        error, cause = ValueError, "is read-only"
    elif (not flags.forc and overlaps_itself(out)) or np.shares_memory(out, array):
        error, cause = ValueError, "overlaps the board or itself"
    else:
        return
    raise error(f"out {cause}; pass np.empty(board.shape, np.{dtype.name})")


_FLOATS_AT_A_TIME = 1 << 15  # they and their copy stay in the cache


def check_dtype(dtype: np.dtype[np.generic], states: int, name: str = "board") -> None:
    is_narrow = dtype.kind == "b" or (dtype.kind == "i" and np.iinfo(dtype.name).max < states - 1)
    if states > 2 and is_narrow:
        raise TypeError(
            f"{name} holds {dtype}, which cannot take the rule's {states} states; convert it "
            "with .astype(np.uint8)"
        )


def check_states(cells: Array, states: int, name: str = "board", owner: str = "the rule") -> None:
    if states == 2 or not cells.size or _are_states(cells, states):
        return
    wrong = next(value for part in _parts(cells) for value in part[~np.isin(part, range(states))])
    raise ValueError(
        f"{name} holds {wrong}, but {owner}'s states are 0 to {states - 1}; with more than two "
        "states, a cell's value is its state"
    )


def _parts(cells: Array) -> Iterable[Any]:
    return np.nditer(cells, ["external_loop", "buffered"], buffersize=_FLOATS_AT_A_TIME)


def _are_states(cells: Array, states: int) -> bool:
    if cells.dtype.kind != "f":  # viewed as unsigned, a negative number is too large
        unsigned = cells.view(cells.dtype.str.replace("i", "u"))
        return bool(unsigned.max() < (min(states, 128) if cells.dtype == np.int8 else states))
    with np.errstate(invalid="ignore"):
        for part in _parts(cells):
            whole = part.astype(np.uint8)
            if whole.max() >= states or (whole != part).any():
                return False
    return True


_TO_CHOOSE = "to choose the states yourself, pass an array such as np.asarray(picture)"


def has_palette(picture: Any) -> bool:
    return getattr(picture, "mode", None) == "P"


def cells_of_picture(picture: Any, name: str, rule: Any) -> Array:
    """The pixels of a GIF are places in its palette, where any colour may be anywhere."""
    if len(picture.getbands()) > 1:
        raise TypeError(f'{name} is a picture with several bands; pass its .convert("L")')
    pixels = np.asarray(picture)
    if not (has_palette(picture) and any(palette := picture.getpalette() or ())):
        return pixels
    colours = np.zeros((256, 3), np.uint8)
    colours[: len(palette) // 3] = np.reshape(palette, (-1, 3))
    if not (rules_colours := _colours_of_states(rule)):
        return _black_as_dead(pixels, colours, name)

    used = np.unique(pixels)
    is_match = (colours[:, np.newaxis] == rules_colours[0]).all(axis=2)  # by place and state
    if len(rules_colours) == 1 and is_match[used].any(axis=1).all():
        return np.asarray(is_match.argmax(axis=1).astype(np.uint8)[pixels])
    cells = _black_as_dead(pixels, colours, name)
    cause = f"{name} is a picture whose colours are not those of the rule's states"
    if cells is not pixels and np.count_nonzero(np.unique(colours[used], axis=0).any(axis=1)) > 1:
        raise ValueError(f"{cause}; draw it with palette=rule, or {_TO_CHOOSE}")
    meaning = "its place in the picture's palette" if cells is pixels else "1, unless it is black"
    warn(f"{cause}, so each colour's state is {meaning}; {_TO_CHOOSE}")
    return cells


def _colours_of_states(rule: Any) -> list[Bytes]:
    """Return the distinct palettes among some rules, or none if all of them have two states."""
    given = np.array(rule, object).flat
    specs = {spec_of(one) for one in given if isinstance(one, str | Rule)}
    specs |= {rule} if isinstance(rule, RuleSpec) else set()
    if all(spec.states == 2 for spec in specs):
        return []
    return list({colours.tobytes(): colours for colours in map(palettes.of_rule, specs)}.values())


def _black_as_dead(pixels: Array, colours: Bytes, name: str) -> Array:
    """Return the pixels themselves if they already say which cells are dead."""
    cells = np.asarray(colours.any(axis=1))[pixels]
    if np.array_equal(cells, pixels != 0):
        return pixels
    if cells.all() and pixels.any():
        warn(
            f"{name} is a picture with no black in it, so the first colour of its palette is taken "
            "as dead; to choose, pass a comparison such as np.asarray(picture.convert('L')) > 127"
        )
        return pixels
    return np.asarray(cells, np.uint8)
