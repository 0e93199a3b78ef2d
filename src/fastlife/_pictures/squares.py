"""Adding up each square of a board that becomes one pixel: its live cells, or their colours.

What a cell adds is four numbers of 16 bits: its red, green and blue, and 1 if it lives. NumPy is
slow on an axis of four, so they are added as one word for as long as they cannot overflow.
"""

import math
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from fastlife import _kernels
from fastlife._rules.palettes import MOST_COLOURS
from fastlife._shared.types import Array, Bytes

_WIDE_PIXEL, _FEW_NUMBERS = 8, 2048  # `reduceat` is slow on shorter runs, unless there are few
_CACHED_CELLS = 1 << 15  # whose colours are added up before they leave L2
_FEW_CELLS = 16_000  # whose colours take under 128 KB; malloc may fetch fresh pages for more
_CELLS_IN_A_WORD = 0xFFFF // 255
_MOST_JOINED = 1 << 16  # entries in the table of joined cells, which should stay in L2
_CELLS_PER_ENTRY = 32  # on a smaller board, making that table would cost more than it saves
_BACKGROUND_WEIGHT = 1e-250  # so far below any live cell's that it shows only in an empty pixel


def live_counts(lives: Array, side: int) -> Array:
    rows, cols = (min(side, length) for length in lives.shape)
    by_rows = _added_down(lives.view(np.uint8), side, np.min_scalar_type(rows))
    return _added_across(by_rows, side, np.min_scalar_type(rows * cols))


def shrunk_colours(states: Bytes, side: int, palette: Bytes) -> Bytes:
    if (colours := _kernels.active.try_mean_colours(states, side, palette)) is not None:
        return colours
    rows = min(side, len(states))
    by_rows = _colours_added_down(states, rows, additions(palette).view(np.uint64))
    if rows * min(side, states.shape[1]) > _CELLS_IN_A_WORD:
        totals = _added_across(by_rows, side, np.uint64)
    else:
        totals = _added_across(by_rows.view(np.uint64), side, np.uint64).view(np.uint16)
    return mean_colours(totals.transpose(2, 0, 1), palette)


def additions(palette: Bytes) -> Array:
    """Return what each state adds to its pixel. No caller may change the result."""
    return _tables(palette.tobytes())[0]


def mean_colours(totals: Array, palette: Bytes) -> Bytes:
    """`totals` has a plane for red, green, blue and the number of live cells."""
    totals = totals.astype(float, order="C")
    totals += _tables(palette.tobytes())[1]
    means: Array = totals[:3] / totals[3]
    means += 0.5
    return means.transpose(1, 2, 0).astype(np.uint8, order="C")


@lru_cache(maxsize=8)
def _tables(palette: bytes) -> tuple[Array, Array]:
    """Return what each state adds to a pixel, and what the background adds to every one."""
    colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
    table = np.ones((MOST_COLOURS, 4), np.uint16)
    table[:, :3] = colours.take(range(MOST_COLOURS), axis=0, mode="clip")
    background = _BACKGROUND_WEIGHT * table[0, :, None, None].astype(float)
    table[0] = 0
    return table, background


def _colours_added_down(states: Bytes, side: int, words: Array) -> Array:
    if states.size <= _FEW_CELLS and side <= _CELLS_IN_A_WORD:
        return _added_down(words.take(states, 0), side, np.uint64).view(np.uint16)
    base, entries = 1 + int(states.max(initial=1)), states.size // _CELLS_PER_ENTRY
    digits = max(1, min(side, int(math.log(min(entries, _MOST_JOINED), base))))
    rows = max(1, _CACHED_CELLS // states.shape[1])
    add = partial(np.add, dtype=np.uint64 if side > _CELLS_IN_A_WORD else np.uint16)
    if side > _CELLS_IN_A_WORD:
        rows = min(rows, _CELLS_IN_A_WORD // digits)
    if digits > 1:
        states, side = _joined(states, side, base, digits)
        words = reduce(np.add.outer, [words[:base, 0]] * digits).reshape(-1, 1)
    band = max(side, rows - rows % side)  # is whole pixels, and is cut up only if it is one

    def added(cells: Array) -> Array:
        parts = (words.take(cells[top : top + rows], 0) for top in range(0, len(cells), rows))
        return reduce(add, (_added_down(part, side, np.uint64).view(np.uint16) for part in parts))

    return np.concatenate([added(states[top : top + band]) for top in range(0, len(states), band)])


def _joined(states: Bytes, side: int, base: int, digits: int) -> tuple[Array, int]:
    """Make a few cells in a pixel's column the digits of one number, so that one lookup does.

    Return the numbers, and how many rows of them make a row of pixels.
    """
    height, width = states.shape
    whole, rows, dtype = height // side, -(-side // digits), np.min_scalar_type(base**digits - 1)
    cells = np.zeros((-(-height // side), digits * rows, width), dtype)
    cells[:whole, :side] = states[: whole * side].reshape(whole, side, width)
    cells[whole:, : height % side] = states[whole * side :]
    numbers = cells[:, :rows].copy()
    for top in range(rows, digits * rows, rows):
        numbers *= base
        numbers += cells[:, top : top + rows]
    return numbers.reshape(-1, width), rows


def _added_down(values: Array, side: int, dtype: Any) -> Array:
    """Add up each `side` rows."""
    if values.size < _FEW_NUMBERS:
        return np.add.reduceat(values, np.arange(0, len(values), side), 0, dtype)
    whole = len(values) - len(values) % side
    totals: Array = np.add.reduce(values[:whole].reshape(-1, side, *values.shape[1:]), 1, dtype)
    if whole < len(values):
        totals = np.concatenate([totals, np.add.reduce(values[None, whole:], 1, dtype)])
    return totals


def _added_across(values: Array, side: int, dtype: Any) -> Array:
    """Add up each `side` columns."""
    if side >= _WIDE_PIXEL or values.size < _FEW_NUMBERS:
        return np.add.reduceat(values, np.arange(0, values.shape[1], side), 1, dtype)
    totals: Array = values[:, ::side].astype(dtype)
    for offset in range(1, side):
        part = values[:, offset::side]
        totals[:, : part.shape[1]] += part
    return totals
