"""Cells with states as squares of bytes, and as one tree, which HashLife can step.

That tree holds a bitmap of the pattern, in which each cell is a square of bits (cell_bits.py). So
it is built, edited and trimmed as any other is, at a larger scale.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from fastlife import _kernels
from fastlife._kernels.cell_bits import as_bits, cell_side_for
from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks, group, in_blocks
from fastlife._plane.cells.forms import (
    WEIGHTS,
    ByLayers,
    Cells,
    Layer,
    ListedCells,
    Snapshot,
    joined,
    layers_of,
    split_states,
)
from fastlife._plane.cells.moves import with_common_nodes
from fastlife._plane.cells.tree import NodeTable, Tree
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds, Bytes, Ints, Words

_NEAR = 1 << 56  # cells, which leaves int64 room to enlarge them
# A tree that is no larger is quicker to list than to make into a table of its distinct nodes.
_MAX_LISTED_CELLS, _MAX_LISTED_LEVEL = 1 << 14, 40
_LEAST_MEAN = 1e-100  # a vast node's means fall no further, or floats would lose its cells


def _packed(squares: Array) -> Words:
    """Return each square as a grid of blocks."""
    side = squares.shape[-1] // 8  # NumPy is slow on short rows, so it is given them all as one
    lines = np.packbits(squares, bitorder="little").reshape(-1, side, 8, side)
    return lines.swapaxes(2, 3).copy().view("<u8")[..., 0].astype(np.uint64, copy=False)


def _unpacked(grids: Words) -> Bytes:
    side = grids.shape[-1]
    lines = np.ascontiguousarray(grids, "<u8").view(np.uint8).reshape(-1, side, side, 8)
    return np.unpackbits(lines.swapaxes(2, 3), bitorder="little").reshape(-1, 8 * side, 8 * side)


def quartered(squares: Array) -> Array:
    """Cut each square into its NW, NE, SW and SE."""
    half = squares.shape[-1] // 2
    return squares.reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, half, half)


class Places(NamedTuple):
    """Where some squares lie: in rows and columns of squares, from the cell (top, left)."""

    top: int
    left: int
    rows: Ints
    cols: Ints

    def blocks_of(self, squares: Array) -> Blocks:
        which, rows, cols = found = np.nonzero(grids := _packed(squares))
        side = grids.shape[-1]
        rows, cols = rows + side * self.rows[which], cols + side * self.cols[which]
        return Blocks(self.top, self.left, rows, cols, grids[found])


class Covering:
    """The squares of one side, a multiple of 8, that hold the cells of some layers."""

    def __init__(self, layers: list[Blocks], side: int) -> None:
        top, left, *_ = layers[0].from_corner(None) if len(layers[0].bits) else NO_BLOCKS
        self._layers, self._side = [self._counted_from(top, left, one) for one in layers], side // 8
        rows, cols = (
            np.concatenate([one[i] for one in self._layers]) // self._side for i in (2, 3)
        )
        examples, self._which = group(rows, cols)
        self.places = Places(top, left, rows[examples], cols[examples])

    @staticmethod
    def _counted_from(top: int, left: int, blocks: Blocks) -> Blocks:
        if not len(blocks.bits):
            return blocks
        if max(abs(blocks.top - top), abs(blocks.left - left)) > _NEAR:
            blocks = blocks.from_corner(None)
        down, across = blocks.top - top, blocks.left - left
        if down % 8 or across % 8:  # edits may leave layers out of step with each other
            rows, cols = blocks.offsets()
            return Blocks.from_cells(rows + down, cols + across, top, left)
        return Blocks(top, left, blocks.rows + down // 8, blocks.cols + across // 8, blocks.bits)

    def states(self) -> Bytes:
        count, side, which = len(self.places.rows), self._side, self._which
        states = np.zeros((count, 8 * side, 8 * side), np.uint8)
        for blocks, weight in zip(self._layers, WEIGHTS, strict=False):
            grids = np.zeros((count, side, side), np.uint64)
            grids[which[: len(blocks.bits)], blocks.rows % side, blocks.cols % side] = blocks.bits
            states += _unpacked(grids) * np.uint8(weight)
            which = which[len(blocks.bits) :]
        return states


def enlarged(cells: Cells, side: int) -> Layer:
    """Return the bitmap in which each cell is a square of bits. A tree is not expanded."""
    layers, bounds = layers_of(cells.snapshot()), cells.bounds
    listed = [layer for layer in layers if isinstance(layer, Blocks)]
    if len(listed) == len(layers) and not (bounds and max(bounds.height, bounds.width) > _NEAR):
        covering = Covering(listed, 8)
        top, left, rows, cols = covering.places
        bits = as_bits(covering.states(), side)
        return Places(side * top, side * left, rows, cols).blocks_of(bits)
    tables = with_common_nodes(layers)
    states = sum(
        _unpacked(table.blocks[:, None, None]) * np.uint8(weight)
        for table, weight in zip(tables, WEIGHTS, strict=False)
    )
    (top, left, _, levels), grids = tables[0], _packed(as_bits(np.asarray(states), side))
    while grids.shape[-1] > 1:
        grids, levels = quartered(grids), [np.arange(4 * len(grids)).reshape(-1, 4), *levels]
    return NodeTable(side * top, side * left, grids.reshape(-1), levels)


@cache
def _states_by_pair_of_rows(side: int) -> Array:
    """Return a table from two rows of a bitmap's block to the cells there, as one item."""
    halves = (np.arange(256)[:, None] >> np.arange(0, 8, side)) % (1 << side)
    by_row = halves.astype(np.uint8).view(f"u{8 // side}")  # half of each state, for each byte
    return np.ravel((by_row << side) | by_row.T)


def _states_of(blocks: Words, side: int) -> Bytes:
    """Return 8x8 states for each node of a bitmap, given its blocks in the order of quarters."""
    pairs = np.ascontiguousarray(blocks, "<u8").view("<u2")
    if side == 2:
        by_rows = pairs.reshape(-1, 2, 2, 4).transpose(0, 1, 3, 2)
    else:  # only the first two rows of each four are used
        by_rows = pairs[..., ::2].reshape(-1, 2, 2, 2, 2, 2).transpose(0, 1, 3, 5, 2, 4)
    return _states_by_pair_of_rows(side).take(by_rows).view(np.uint8).reshape(-1, 8, 8)


def squares_and_levels(bitmap: Tree) -> tuple[Bytes, list[Ints]]:
    """Return the parts of the pattern's own `NodeTable`, with 8x8 states in place of each block."""
    (_, _, blocks, levels), side = bitmap.node_table(), bitmap.store.cell_side
    for _ in range(side // 2):
        blocks = blocks[levels.pop(0)]
    return _states_of(blocks, side), levels


class StateTree(ByLayers):
    """Cells as the tree of their bitmap."""

    generation: int = 0

    def __init__(self, bitmap: Tree) -> None:
        self.bitmap, self.generation = bitmap, bitmap.generation
        self._side = bitmap.store.cell_side

    @property
    def population(self) -> int:
        return self.bitmap.population

    @property
    def bounds(self) -> Bounds | None:
        if not (lit := self.bitmap.bounds):
            return None
        side = self._side
        return Bounds(
            lit.top // side, lit.left // side, -(-lit.bottom // side), -(-lit.right // side)
        )

    def means(self, table: Bytes, level: int, nodes: Words) -> Array:
        """Return each column of a table, averaged over the states in some nodes of the bitmap."""
        store, descent, lowest = self.bitmap.store, [], BLOCK_LEVEL + self._side // 2
        for above in range(level, lowest, -1):
            nodes, quarters = np.unique(store.split_all(above, nodes), return_inverse=True)
            descent.append(quarters.reshape(-1, 4))
        for above in range(lowest, BLOCK_LEVEL, -1):
            nodes = store.split_all(above, nodes).ravel()
        squares = _states_of(nodes, self._side).reshape(-1, 64)
        means = np.array([column.take(squares).mean(axis=1) for column in table.T])
        for quarters in reversed(descent):
            means = means[:, quarters].mean(axis=2)
            means[:, means.max(axis=0, initial=0) < _LEAST_MEAN] *= 4
        return means

    def _squares_in(self, window: Bounds) -> tuple[Places, Bytes]:
        """Return the squares of 8x8 states that hold the cells in a window of the bitmap."""
        side, levels = self._side, range(BLOCK_LEVEL + self._side // 2, BLOCK_LEVEL, -1)
        top, left, rows, cols, nodes = self.bitmap.nodes_in(window, levels[0])
        for level in levels:
            nodes = self.bitmap.store.split_all(level, nodes).ravel()
        return Places(top // side, left // side, rows, cols), _states_of(nodes, side)

    @cached_property
    def _plain_layers(self) -> list[Layer]:
        if self.bitmap.level <= _MAX_LISTED_LEVEL and self.population <= _MAX_LISTED_CELLS:
            places, squares = self._squares_in(self.bitmap.square)
            return [places.blocks_of(one) for one in split_states(squares)]
        squares, levels = squares_and_levels(self.bitmap)
        top, left = self.bitmap.top // self._side, self.bitmap.left // self._side
        return [NodeTable(top, left, _packed(one).ravel(), levels) for one in split_states(squares)]

    @cached_property
    def layers(self) -> list[Cells]:
        return [
            ListedCells(layer, self.generation)
            if isinstance(layer, Blocks)
            else Tree.build(layer, self.generation)
            for layer in self._plain_layers
        ]

    def snapshot(self) -> Snapshot:
        return joined(self._plain_layers)

    def cell(self, row: int, col: int) -> int:
        side = self._side
        bits, half = self.bitmap.bits_from(side * row, side * col), (1 << side) - 1
        return (bits & half) | ((bits >> 8) & half) << side

    def states_in(self, window: Bounds) -> Bytes:
        (top, left, rows, cols), squares = self._squares_in(window.scaled(self._side))
        first_row, first_col, end_row, end_col = in_blocks(window, top, left)
        lines = np.zeros((end_row - first_row, 8, end_col - first_col), np.uint64)
        if len(rows):
            lines[rows - first_row, :, cols - first_col] = squares.view(np.uint64)[..., 0]
        board = lines.view(np.uint8).reshape(8 * len(lines), -1)
        down, across = (window.top - top) % 8, (window.left - left) % 8
        return board[down : down + window.height, across : across + window.width].copy()


def as_state_tree(cells: Cells) -> StateTree:
    if type(cells) is StateTree:
        return cells
    side = cell_side_for(max(3, 1 + (1 << len(cells.digits))))
    return StateTree(Tree.build(enlarged(cells, side), 0, _kernels.active.NodeStore(side)))
