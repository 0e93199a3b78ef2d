"""Type names and constants that several modules share."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Ints: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
Integer: TypeAlias = int | np.integer[Any]
Counts: TypeAlias = Ints | int  # of generations: one for all boards, or a contiguous one for each
Place: TypeAlias = tuple[int, int]  # a row and a column


class Bounds(NamedTuple):
    """A half-open rectangle of cells. Callers are given a plain tuple."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def width(self) -> int:
        return self.right - self.left

    def moved(self, down: int, across: int) -> "Bounds":
        return Bounds(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def scaled(self, factor: int) -> "Bounds":
        return Bounds(*(factor * edge for edge in self))


NOWHERE = Bounds(0, 0, 0, 0)


def around(rectangles: Iterable[Sequence[int]]) -> Bounds:
    tops, lefts, bottoms, rights = zip(*rectangles, strict=True)
    return Bounds(min(tops), min(lefts), max(bottoms), max(rights))


class Edge(IntEnum):
    """What lies beyond a side of a board. A wall's value is the state of its cells."""

    DEAD = 0
    ALIVE = 1
    WRAP = 2


class Ending(IntEnum):
    """Why a soup's run on the tiles has stopped.

    Give NumPy only a member's `value`. It searches an enum for `__array__`, which runs Python code,
    and it discards a Ctrl-C that is raised there.
    """

    ACTIVE = 0  # it reached the limit on generations
    REPEATS = 1  # its population does
    OVERGROWN = 2


Edges: TypeAlias = tuple[Edge, Edge]  # beyond the rows and beyond the columns

CHANNELS = (1, 3, 4)  # along the last axis of a grey, a colour and a transparent picture
PICTURE_SIDE = 16  # a smaller array is more likely a stack of narrow boards than a colour picture
SQUARE_GREY_SIDE = 4  # hardly anyone means n boards of n rows and one column
# A soup that may have settled is told by its population, sampled this often: a multiple of the
# common periods.
SAMPLE_GENERATIONS = 24
FIRST_COLUMN = 0x0101010101010101  # of a block, in which bit 8r + c is the cell (r, c)
BLOCK_LEVEL = 3  # a quadtree ends in blocks of 8x8 cells, each the bits of one word
# Positions and generations stay below 2^4000, so a tree is at most a few levels deeper. That
# bounds the engines' recursion, and stays within the digits that Python will print.
MAX_BITS = 4000
