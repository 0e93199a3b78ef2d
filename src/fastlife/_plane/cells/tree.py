"""Cells as a quadtree whose equal squares are one node. It knows no rule.

A tree can hold any pattern, however large, so cells are edited, compared and stored in this form.
HashLife steps it too.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from fastlife import _kernels
from fastlife._plane.cells.blocks import Blocks, group
from fastlife._shared.types import BLOCK_LEVEL, FIRST_COLUMN, NOWHERE, Array, Bounds, Ints, Words

if TYPE_CHECKING:
    from fastlife._kernels.fallback import NodeStore

_QUARTERS = np.array([[0, 1, 4, 5], [1, 2, 5, 6], [4, 5, 8, 9], [5, 6, 9, 10]])  # of 3x3, in 4x4
_AS_GRID = [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]  # four nodes' quarters, by rows


class NodeTable(NamedTuple):
    """Each row of `levels[k]` is a node: the indices of its NW, NE, SW and SE in the level below.

    Below the first level are the 8x8 `blocks`. Index 0 is empty everywhere, and the root is the
    last node of the last level. Its top-left cell is (top, left).

    For example, a 32x32 square whose only live cells are (0, 0) and (24, 24) has

        blocks = [0, 1]                  block 1 has its top-left cell alive
        levels[0] = [[0, 0, 0, 0],       16x16 nodes:
                     [1, 0, 0, 0],       node 1 has block 1 in its NW quarter,
                     [0, 0, 0, 1]]       and node 2 has it in its SE
        levels[1] = [[0, 0, 0, 0],       32x32 nodes:
                     [1, 0, 0, 2]]       the root has node 1 in its NW and node 2 in its SE
    """

    top: int
    left: int
    blocks: Words
    levels: list[Ints]

    @property
    def level(self) -> int:
        return BLOCK_LEVEL + len(self.levels)

    def count_blocks(self) -> int:
        """Count the blocks that the cells would be expanded to, without expanding them."""
        counts = (self.blocks != 0).astype(object)
        for quarters in self.levels:
            counts = counts[quarters].sum(axis=1)
        return int(counts[-1])

    def reframed(self, top: int, left: int, level: int) -> "NodeTable":
        """Return the cells in another square, which is no smaller. Nodes may repeat, or be empty.

        A new node overlaps 2x2 old ones, at an offset that is the same all across a level. So the
        distinct squares of four at each level are the new nodes, and no cells are expanded.
        """
        levels = list(self.levels)
        while BLOCK_LEVEL + len(levels) < level:
            levels.append(np.array([[0, 0, 0, 0], [len(levels[-1]) - 1, 0, 0, 0]]))
        down, across = top - self.top, left - self.left
        squares = np.zeros((2, 4), np.int64)
        for i in range(4):
            if (down >> level) + i // 2 == 0 == (across >> level) + i % 2:
                squares[1, i] = len(levels[-1]) - 1
        new_levels = []
        for bit, quarters in zip(range(level - 1, 0, -1), reversed(levels), strict=False):
            corner = 4 * ((down >> bit) & 1) + ((across >> bit) & 1)
            squares = quarters[squares].reshape(-1, 16)[:, _AS_GRID][:, corner + _QUARTERS]
            squares = squares.reshape(-1, 4)
            # Old nodes that the new one only touches must not make it look distinct.
            squares[:, 2:] *= bool(down % (1 << bit))
            squares[:, 1::2] *= bool(across % (1 << bit))
            examples, kinds = group(*squares.T)
            squares = squares[examples]
            new_levels.append(kinds.reshape(-1, 4))
        nw, ne, sw, se = self.blocks[squares].T
        upper, lower = _slide_left(nw, ne, across % 8), _slide_left(sw, se, across % 8)
        shift = 8 * (down % 8)
        blocks = (upper >> np.uint64(shift)) | (lower << np.uint64(64 - shift)) if shift else upper
        return NodeTable(top, left, blocks, new_levels[::-1])


def _slide_left(west: Array, east: Array, columns: int) -> Array:
    kept = np.uint64(FIRST_COLUMN * (0xFF >> columns))
    return ((west >> np.uint64(columns)) & kept) | ((east << np.uint64(8 - columns)) & ~kept)


MIN_LEVEL = BLOCK_LEVEL + 2  # so that the root's quarters are nodes too
_WHOLE_SQUARE_LEVEL = 60  # below this, int64 can count across the root, so no bounds are needed
_FEW_NODES = 64  # up to here, a loop takes less time than NumPy's calls for one level
# For the top, left, bottom and right: the quarters on that side, and then the other two.
_SIDES = (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((2, 3), (0, 1)), ((1, 3), (0, 2)))
_ROWS, _COLUMNS = [0xFF << (8 * i) for i in range(8)], [FIRST_COLUMN << i for i in range(8)]
_LINES = (_ROWS, _COLUMNS, _ROWS[::-1], _COLUMNS[::-1])  # of a block, inwards from each side


def _join_few(
    store: "NodeStore", level: int, rows: Ints, cols: Ints, nodes: Words
) -> tuple[int, int]:
    """Join nodes until one is left at (0, 0), and return its level and number."""
    placed = dict(zip(zip(rows.tolist(), cols.tolist(), strict=True), nodes.tolist(), strict=True))
    while placed.keys() - {(0, 0)}:
        level += 1
        parents: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for (row, col), node in placed.items():
            parents[row >> 1, col >> 1][2 * (row & 1) + (col & 1)] = node
        placed = {place: store.join(level, *quarters) for place, quarters in parents.items()}
    return level, placed.get((0, 0), 0)


@dataclass(frozen=True)
class Tree:
    """A square of side 2^level whose top-left cell is (top, left).

    A change makes a new tree, so an interruption leaves the old one whole. Trees that come from one
    another share a store, and only the newest may be used.
    """

    store: "NodeStore"
    level: int
    root: int
    top: int
    left: int
    generation: int
    source: Blocks | None = None  # what it was built from, which tiles can start from at once

    @classmethod
    def build(
        cls,
        cells: Blocks | NodeTable,
        generation: int = 0,
        store: "NodeStore | None" = None,
        anchor: tuple[int, int] | None = None,
    ) -> Self:
        """Blocks are grouped from their own top left, or so that nodes meet at `anchor`."""
        source, store = None, store or _kernels.active.NodeStore()
        if isinstance(cells, NodeTable):
            nodes = cells.blocks
            for level, indices in enumerate(cells.levels, BLOCK_LEVEL + 1):
                nodes = store.join_all(level, np.ascontiguousarray(nodes[indices]))
            level, top, left, root = cells.level, cells.top, cells.left, int(nodes[-1])
        else:
            level, (top, left, rows, cols, nodes) = BLOCK_LEVEL, cells
            if len(nodes):
                source = cells.from_corner(anchor)
                top, left, rows, cols, _ = source
            while len(nodes) > _FEW_NODES:
                level += 1
                corners, rows, cols = 2 * (rows & 1) + (cols & 1), rows >> 1, cols >> 1
                examples, parents = group(rows, cols)
                quarters = np.zeros((len(examples), 4), np.uint64)
                quarters[parents, corners] = nodes
                nodes, rows, cols = store.join_all(level, quarters), rows[examples], cols[examples]
            level, root = _join_few(store, level, rows, cols, nodes)
        while level < MIN_LEVEL:
            level += 1
            root = store.join(level, root, 0, 0, 0)
        return cls(store, level, root, top, left, generation, source)

    def node_table(self) -> NodeTable:
        """Return each distinct node once."""
        nodes, levels = np.array([0, self.root] if self.root else [0], np.uint64), []
        for level in range(self.level, BLOCK_LEVEL, -1):
            quarters = self.store.split_all(level, nodes).reshape(-1)
            nodes, indices = np.unique(quarters, return_inverse=True)
            levels.append(indices.reshape(-1, 4))
        return NodeTable(self.top, self.left, nodes, levels[::-1])

    def tree(self) -> Self:
        return self

    @property
    def digits(self) -> tuple[()]:
        return ()

    def states_in(self, window: Bounds) -> None:
        return None

    def live_layer(self) -> Blocks | NodeTable:
        return self.source or self.node_table()

    snapshot = live_layer

    def all_blocks(self) -> Blocks:
        """The cells must lie within 2^65 of each other."""
        is_small = self.level < _WHOLE_SQUARE_LEVEL
        return self.source or self.blocks(self.square if is_small else self.bounds or NOWHERE)

    @property
    def centre(self) -> tuple[int, int]:
        return self.top + (1 << (self.level - 1)), self.left + (1 << (self.level - 1))

    @property
    def square(self) -> Bounds:
        side = 1 << self.level
        return Bounds(self.top, self.left, self.top + side, self.left + side)

    @cached_property
    def population(self) -> int:
        return self.store.population(self.level, self.root)

    @cached_property
    def bounds(self) -> Bounds | None:
        if not self.root:
            return None
        top, left, bottom, right = self.square
        gaps = [self._gap(side) for side in range(4)]
        return Bounds(top + gaps[0], left + gaps[1], bottom - gaps[2], right - gaps[3])

    def _gap(self, side: int) -> int:
        """Return the distance from one side of the square to the nearest live cell."""
        gap, nodes, (near, far) = 0, {self.root}, _SIDES[side]
        for level in range(self.level, BLOCK_LEVEL, -1):
            if not (halves := self.store.halves(level, nodes, *near)):
                halves = self.store.halves(level, nodes, *far)
                gap += 1 << (level - 1)
            nodes = halves
        cells = reduce(or_, nodes)
        return gap + next(i for i, line in enumerate(_LINES[side]) if cells & line)

    def cell(self, row: int, col: int) -> int:
        return self.bits_from(row, col) & 1

    def bits_from(self, row: int, col: int) -> int:
        """Return the block that holds a cell, shifted so that the cell is its lowest bit."""
        row, col = row - self.top, col - self.left
        if row >> self.level or col >> self.level:
            return 0
        return self.store.block_at(self.level, self.root, row, col) >> (8 * (row & 7) + (col & 7))

    def blocks(self, window: Bounds) -> Blocks:
        """Return the blocks that touch a window, whose sides must be under 2^65."""
        return Blocks(*self.nodes_in(window, BLOCK_LEVEL))

    def nodes_in(self, window: Bounds, level: int) -> tuple[int, int, Ints, Ints, Words]:
        """Return the nodes of a level that touch a window, placed as `Blocks` places its own."""
        top, left, bottom, right = window.moved(-self.top, -self.left)
        last = (1 << (self.level - level)) - 1
        top, bottom = max(top >> level, 0), min((bottom - 1) >> level, last)
        left, right = max(left >> level, 0), min((right - 1) >> level, last)
        nodes = np.array([self.root] if top <= bottom and left <= right else [], np.uint64)
        rows = cols = np.zeros(len(nodes), np.int64)  # from the node at the window's top left
        is_cut = (top, left, bottom, right) != (0, 0, last, last)
        for bit in range(self.level - level - 1, -1, -1):
            if not len(nodes):
                break
            quarters = self.store.split_all(level + bit + 1, nodes).ravel()
            (kept,) = quarters.nonzero()
            nodes, parents = quarters[kept], kept >> 2
            rows, cols = 2 * rows[parents] + ((kept >> 1) & 1), 2 * cols[parents] + (kept & 1)
            if is_cut:
                rows, cols = rows - ((top >> bit) & 1), cols - ((left >> bit) & 1)
                # Taken as unsigned, a place before the window is far beyond it.
                inside = rows.view(np.uint64) <= (bottom >> bit) - (top >> bit)
                inside &= cols.view(np.uint64) <= (right >> bit) - (left >> bit)
                nodes, rows, cols = nodes[inside], rows[inside], cols[inside]
        return self.top + (top << level), self.left + (left << level), rows, cols, nodes

    def grown(self, levels: int) -> Self:
        """Return the same cells in the middle of a larger square."""
        join, level = self.store.join, self.level + levels
        nw, ne, sw, se = self.store.split(self.level, self.root)
        for at in range(self.level, level):
            nw, ne = join(at, 0, 0, 0, nw), join(at, 0, 0, ne, 0)
            sw, se = join(at, 0, sw, 0, 0), join(at, se, 0, 0, 0)
        return self.about_same_centre(level, join(level, nw, ne, sw, se), self.generation)

    def trimmed(self) -> Self:
        """Return the same cells in the smallest square that has the same centre."""
        level, quarters = self.level, self.store.split(self.level, self.root)
        while level > MIN_LEVEL:
            nw, ne, sw, se = (self.store.split(level - 1, quarter) for quarter in quarters)
            if any((*nw[:3], *ne[:2], ne[3], sw[0], *sw[2:], *se[1:])):
                break
            level, quarters = level - 1, (nw[3], ne[2], sw[1], se[0])
        return self.about_same_centre(level, self.store.join(level, *quarters), self.generation)

    def about_same_centre(self, level: int, root: int, generation: int) -> Self:
        move = (1 << (self.level - 1)) - (1 << (level - 1))
        return type(self)(self.store, level, root, self.top + move, self.left + move, generation)

    def with_root(self, root: int) -> Self:
        return replace(self, root=root, source=None).trimmed()
