"""Type names and constants that several modules share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Ints: TypeAlias = NDArray[np.int64]
Words: TypeAlias = NDArray[np.uint64]
Integer: TypeAlias = int | np.integer[Any]
Bounds: TypeAlias = tuple[int, int, int, int]  # top, left, bottom, right; half-open
Edges: TypeAlias = tuple[int, int]  # beyond the rows and beyond the columns

# The same as fl_edge in the kernels. A wall's value is the state of its cells.
DEAD, ALIVE, WRAP = range(3)

BLOCK_LEVEL = 3  # a quadtree ends in blocks of 8x8 cells, each the bits of one word
# Positions and generations stay below 2^4000, so a tree is at most a few levels deeper. That
# bounds the engines' recursion, and stays within the digits that Python will print.
MAX_BITS = 4000
