"""Neighbourhoods as masks, which say how many times each cell around another counts.

A mask's sides are odd, and the cell itself is at its centre.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from fastlife._shared.api import brief, integer
from fastlife._shared.types import Array, Ints

Mask: TypeAlias = Array  # of bools if every cell counts once at most, and otherwise of int64

MAX_RADIUS = 500  # as in Golly
_MAX_TOTAL = 2**31 - 1  # the kernels count in 32 bits
_NAMED_SHAPES = {"moore": "M", "vonneumann": "N"}

# Larger than Life's shapes by their letters. x runs east and y south, and both are within r.
SHAPES: dict[str, Callable[[Any, Any, int], Any]] = {
    "M": lambda x, y, r: (x == x) & (y == y),
    "N": lambda x, y, r: abs(x) + abs(y) <= r,
    "C": lambda x, y, r: x * x + y * y <= r * r + r,
    "2": lambda x, y, r: x * x + y * y <= r * r,
    "+": lambda x, y, r: (x == 0) | (y == 0),
    "X": lambda x, y, r: abs(x) == abs(y),
    "*": lambda x, y, r: (x == 0) | (y == 0) | (abs(x) == abs(y)),
    "#": lambda x, y, r: (abs(x) == 1) | (abs(y) == 1),
    "B": lambda x, y, r: (x + y) % 2 == 1,
    "D": lambda x, y, r: (x + y) % 2 == 0,
    "H": lambda x, y, r: abs(x - y) <= r,
    "A": lambda x, y, r: (x == 0) | (y == 0) | (x == y),
}


@lru_cache(maxsize=8)
def shaped(letter: str, radius: int) -> Mask:
    """Return a named shape, without its centre. No caller may change it."""
    offsets = np.arange(-radius, radius + 1, dtype=np.int32)
    return with_centre(SHAPES[letter](offsets, offsets[:, None], radius), False)


def reach_of(mask: Mask) -> tuple[int, int]:
    """Return how many rows and columns lie on each side of the centre, which is also its index."""
    return mask.shape[0] // 2, mask.shape[1] // 2


def with_centre(mask: Mask, is_counted: bool) -> Mask:
    copy = mask.copy()
    copy[reach_of(mask)] = is_counted
    return copy


def trimmed(mask: Mask) -> Mask:
    """Drop the outer rows and columns that count nothing, from both sides alike."""
    if mask[0, 0]:
        return mask
    lines = np.asarray(mask.any(axis=1)), np.asarray(mask.any(axis=0))
    top, left = (
        int((line | line[::-1]).argmax() if line.any() else len(line) // 2) for line in lines
    )
    return mask[top : mask.shape[0] - top, left : mask.shape[1] - left]


def runs_of(mask: Mask) -> Ints:
    """Return the row, first column and end column of each horizontal run of counted cells."""
    rows, edges = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return np.stack([rows[::2], edges[::2], edges[1::2]], axis=1).astype(np.int64)


def as_mask(numbers: Array) -> Mask:
    return numbers.astype(np.int64 if numbers.max() > 1 else bool, copy=False)


class _UnknownNameError(ValueError, TypeError):
    """Releases that knew no names raised `TypeError` for any string."""


def checked_mask(neighborhood: Any) -> Mask:
    """Check a user's `neighborhood`, which is a radius, a name, a mask or one row of a mask."""
    expected = "neighborhood must be a radius, 'moore', 'von neumann' or an array of integers"
    if isinstance(neighborhood, str):
        if not (letter := _NAMED_SHAPES.get(re.sub("[ _-]", "", neighborhood.lower()))):
            raise _UnknownNameError(f"{expected}, not {brief(neighborhood)}")
        return shaped(letter, 1)
    try:
        array = np.asarray(neighborhood)
    except ValueError:
        raise ValueError("neighborhood is ragged; make all its rows the same length") from None
    if array.ndim == 0:
        return shaped("M", integer(neighborhood, "neighborhood", least=1, most=MAX_RADIUS))
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{expected}, not {brief(neighborhood)}")
    if array.ndim > 2 or not all(side % 2 for side in array.shape):
        raise ValueError(
            f"neighborhood has shape {array.shape}; give it rows and columns, or one row, with an "
            "odd number of each, so that it has a centre"
        )
    if max(array.shape) > 2 * MAX_RADIUS + 1:
        raise ValueError(
            f"neighborhood has shape {array.shape}, which reaches beyond the limit of "
            f"{MAX_RADIUS} cells from its centre"
        )
    if array.dtype != bool:
        _check_numbers(array)
    return as_mask(np.array(array, ndmin=2))


def _check_numbers(mask: Array) -> None:
    is_whole = mask == np.floor(mask) if mask.dtype.kind == "f" else True
    if (wrong := mask[~((mask >= 0) & is_whole)]).size:
        raise ValueError(
            f"neighborhood holds {wrong[0]}, but each cell counts a whole number of times, from 0; "
            "multiply the mask to clear its fractions, and make nothing negative"
        )
    if (total := mask.sum(dtype=float)) > _MAX_TOTAL:
        raise ValueError(
            f"neighborhood adds up to {total:.3g}, which is over the limit of 2^31 - 1; use "
            "smaller numbers"
        )
