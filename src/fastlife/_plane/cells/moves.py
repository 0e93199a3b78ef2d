"""Moving, turning and combining patterns. None of this expands a tree to its cells."""

import operator
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks, group
from fastlife._plane.cells.forms import (
    Cells,
    Layer,
    Snapshot,
    are_few,
    from_places,
    joined,
    layers_of,
    lined_up,
)
from fastlife._plane.cells.tree import NodeTable, Tree
from fastlife._shared.types import Array, Ints


class Orientation(NamedTuple):
    """Rows and columns are first swapped or not, and then each is multiplied by 1 or -1."""

    is_transposed: bool
    row_sign: int
    col_sign: int

    def place(self, row: Any, col: Any) -> tuple[Any, Any]:
        """Turn a place, or arrays of rows and columns."""
        if self.is_transposed:
            row, col = col, row
        return self.row_sign * row, self.col_sign * col

    def inverse(self) -> "Orientation":
        return Orientation(True, self.col_sign, self.row_sign) if self.is_transposed else self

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
    if isinstance(snapshot := cells.snapshot(), list):
        return [_shifted(layer, rows, cols) for layer in snapshot]
    return _shifted(snapshot, rows, cols)


def turned(cells: Cells, orientation: Orientation) -> Snapshot:
    return joined([_turned(layer, orientation) for layer in layers_of(cells.snapshot())])


def _shifted(snapshot: Layer, rows: int, cols: int) -> Layer:
    top, left, *arrays = snapshot
    return type(snapshot)(top + rows, left + cols, *arrays)


def _turned(snapshot: Layer, orientation: Orientation) -> Layer:
    last = 7 if isinstance(snapshot, Blocks) else (1 << snapshot.level) - 1
    near = orientation.place(snapshot.top, snapshot.left)
    top, left = map(min, near, orientation.place(snapshot.top + last, snapshot.left + last))
    if isinstance(snapshot, Blocks):
        rows, cols = orientation.place(snapshot.rows, snapshot.cols)
        return Blocks(top, left, rows, cols, _turned_blocks(snapshot.bits, orientation))
    quarters = orientation.array(np.arange(4).reshape(2, 2)).reshape(4)
    levels = [nodes[:, quarters] for nodes in snapshot.levels]
    return NodeTable(top, left, _turned_blocks(snapshot.blocks, orientation), levels)


def _turned_blocks(bits: Array, orientation: Orientation) -> Array:
    squares = np.unpackbits(bits.astype("<u8").view(np.uint8), bitorder="little").reshape(-1, 8, 8)
    return np.packbits(orientation.array(squares), bitorder="little").view("<u8").astype(np.uint64)


def are_equal(one: Snapshot, other: Snapshot) -> bool:
    if are_few(one) and are_few(other):
        own, theirs = lined_up(one, other)
        return own == theirs
    return all(_is_empty(_combined(*pair, EITHER)) for pair in _pairs(one, other))


def highest_state(cells: Snapshot) -> int:
    """Return the highest state in use, or 1 if there is none."""
    (highest, *digits), state = layers_of(cells), 1
    for k in reversed(range(len(digits))):
        if not _is_empty(higher := _combined(highest, digits[k], INTERSECTION)):
            highest, state = higher, state + (1 << k)
    return state


def require_sound(cells: Snapshot, states: int) -> None:
    """Check layers that come from outside, since the kernels trust every state."""
    live, *digits = layers_of(cells)
    is_within = all(_is_empty(_combined(layer, live, difference)) for layer in digits)
    if not is_within or highest_state(cells) >= states:
        raise ValueError("a cell is in a state that the rule does not have")


def _is_empty(cells: Layer) -> bool:
    return not (cells.bits if isinstance(cells, Blocks) else cells.blocks).any()


def _pairs(one: Snapshot, other: Snapshot) -> Iterator[tuple[Layer, Layer]]:
    return zip_longest(layers_of(one), layers_of(other), fillvalue=NO_BLOCKS)


def combined(one: Snapshot, other: Snapshot, operation: Operation) -> Snapshot:
    """Combine the live cells. Any that remain have their state from `other`, if they are in it."""
    if not (isinstance(one, list) or isinstance(other, list)):
        return _combined(one, other, operation)
    (mine, theirs), *pairs = _pairs(one, other)
    layers = [live := _combined(mine, theirs, operation)]
    for digit, other_digit in pairs:
        digit = _combined(_combined(digit, theirs, difference), other_digit, UNION)
        layers.append(digit if operation is UNION else _combined(digit, live, INTERSECTION))
    return layers


def _combined(one: Layer, other: Layer, operation: Operation) -> Layer:
    if are_few(one) and are_few(other):
        own, theirs = lined_up(one, other)
        results = {key: operation(own.get(key, 0), theirs.get(key, 0)) for key in own | theirs}
        live = {key: bits for key, bits in results.items() if bits}
        if blocks := from_places(one.top, one.left, live):
            return blocks
    first, second = with_common_nodes([one, other])
    return first._replace(blocks=operation(first.blocks, second.blocks))


def with_common_nodes(layers: list[Layer]) -> list[NodeTable]:
    """Return tables that differ only in their blocks.

    Their nodes are the distinct combinations of the layers' nodes that lie in one place.
    """
    tables = _in_one_frame(list(map(_node_table, layers)))
    levels: list[Ints] = []
    together = np.array([[0, len(table.levels[-1]) - 1] for table in tables])
    for each in zip(*(reversed(table.levels) for table in tables), strict=True):
        quarters = [nodes[own].reshape(-1) for nodes, own in zip(each, together, strict=True)]
        examples, kinds = group(*quarters)
        together = np.array([own[examples] for own in quarters])
        levels.insert(0, kinds.reshape(-1, 4))
    return [
        table._replace(blocks=table.blocks[own], levels=levels)
        for table, own in zip(tables, together, strict=True)
    ]


def _node_table(cells: Layer) -> NodeTable:
    if isinstance(cells, NodeTable) and cells.levels:
        return cells
    return Tree.build(cells).node_table()


def _in_one_frame(tables: list[NodeTable]) -> list[NodeTable]:
    """Give all the same square. Line it up with the largest, as shifting a tree can add nodes."""
    largest = max(tables, key=lambda table: sum(map(len, table.levels)))
    top, left = min(table.top for table in tables), min(table.left for table in tables)
    top -= (top - largest.top) % (1 << largest.level)
    left -= (left - largest.left) % (1 << largest.level)
    side = max(max(t.top - top, t.left - left) + (1 << t.level) for t in tables)
    return [table.reframed(top, left, (side - 1).bit_length()) for table in tables]
