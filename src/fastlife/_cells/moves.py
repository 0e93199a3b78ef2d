"""Moving, turning and combining patterns. Few cells go one by one, and any more as a tree."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastlife._cells.blocks import pack, unpack
from fastlife._cells.grouping import group
from fastlife._cells.listed import ListedCells, Place, blocks_of, few_places
from fastlife._cells.node_table import NodeTable
from fastlife._cells.protocol import Cells, Snapshot
from fastlife._shared.types import Array


class Orientation(NamedTuple):
    """Rows and columns are first swapped or not, and then each is multiplied by 1 or -1."""

    is_transposed: bool
    row_sign: int
    col_sign: int

    def place(self, row: int, col: int) -> Place:
        if self.is_transposed:
            row, col = col, row
        return self.row_sign * row, self.col_sign * col

    def array(self, grids: Array) -> Array:
        """Turn each grid along the last two axes, within its own square."""
        turned = grids.swapaxes(-1, -2) if self.is_transposed else grids
        return turned[..., :: self.row_sign, :: self.col_sign]


QUARTER_TURNS = [
    Orientation(False, 1, 1),
    Orientation(True, -1, 1),
    Orientation(False, -1, -1),
    Orientation(True, 1, -1),
]
FLIPS = [Orientation(False, -1, 1), Orientation(False, 1, -1)]
ORIENTATIONS = [*QUARTER_TURNS, *FLIPS, Orientation(True, 1, 1), Orientation(True, -1, -1)]


Operation: TypeAlias = Callable[[Any, Any], Any]  # on the bits of blocks
UNION, INTERSECTION, EITHER = operator.or_, operator.and_, operator.xor


def difference(one: Any, other: Any) -> Any:
    return one & ~other


def shifted(cells: Cells, rows: int, cols: int) -> Snapshot:
    top, left, *arrays = snapshot = cells.snapshot()
    return type(snapshot)(top + rows, left + cols, *arrays)


def turned(cells: Cells, orientation: Orientation) -> Snapshot:
    places = few_places(cells)
    if places is not None and (blocks := blocks_of([orientation.place(*p) for p in places])):
        return blocks
    table = cells.tree().node_table()
    last = (1 << table.level) - 1
    corners = [orientation.place(table.top + far, table.left + far) for far in (0, last)]
    top, left = map(min, zip(*corners, strict=True))
    squares = orientation.array(unpack(table.blocks[:, None]).reshape(-1, 8, 8))
    quarters = orientation.array(np.arange(4).reshape(2, 2)).reshape(4)
    layers = [layer[:, quarters] for layer in table.layers]
    return NodeTable(top, left, pack(squares.reshape(-1, 8))[:, 0], layers)


def combined(one: Cells, other: Cells, operation: Operation) -> Snapshot:
    if (
        isinstance(one, ListedCells)
        and isinstance(other, ListedCells)
        and (blocks := one.combined(other, operation))
    ):
        return blocks
    first, second = _in_one_frame(one.tree().node_table(), other.tree().node_table())
    # The distinct pairs of nodes that lie in one place are the nodes of the result.
    pairs, layers = np.array([[0, 0], [len(first.layers[-1]) - 1, len(second.layers[-1]) - 1]]), []
    for layer, other_layer in zip(reversed(first.layers), reversed(second.layers), strict=True):
        quarters = np.stack([layer[pairs[:, 0]], other_layer[pairs[:, 1]]], axis=-1).reshape(-1, 2)
        examples, kinds = group(*quarters.T)
        pairs = quarters[examples]
        layers.append(kinds.reshape(-1, 4))
    bits = operation(first.blocks[pairs[:, 0]], second.blocks[pairs[:, 1]])
    return NodeTable(first.top, first.left, bits, layers[::-1])


def _in_one_frame(first: NodeTable, second: NodeTable) -> tuple[NodeTable, NodeTable]:
    """Keep to the grid of the larger, since a tree may have many more nodes on another."""
    larger = max(first, second, key=lambda table: sum(map(len, table.layers)))
    top, left = min(first.top, second.top), min(first.left, second.left)
    top -= (top - larger.top) % (1 << larger.level)
    left -= (left - larger.left) % (1 << larger.level)
    side = max(max(t.top - top, t.left - left) + (1 << t.level) for t in (first, second))
    level = (side - 1).bit_length()
    return first.reframed(top, left, level), second.reframed(top, left, level)
