"""Interned quadtree nodes and HashLife in plain Python. Small squares are stepped as arrays."""

from time import perf_counter
from typing import Any

import numpy as np

from fastlife._kernels.cell_bits import as_bits, as_states
from fastlife._shared.recursion import Recursion, unwind
from fastlife._shared.types import BLOCK_LEVEL, Bytes, Words

_MIN_GARBAGE = 1 << 14  # nodes; fewer are not worth a collection
_EMPTY: tuple[int, ...] = (0, 0, 0, 0, 0)
_FIRST_BITS = {2: 0x0055005500550055, 4: 0x0000001100000011}  # of a block's cells, by their side


class NodeStore:
    """Interned quadtree nodes. One of level k is a square of side 2^k, and 0 is empty at any level.

    Quarters come as NW, NE, SW, SE. Those of a level-4 node are 8x8 blocks of bits. A cell is one
    bit, or else a square of them (cell_bits.py), which matters only to counting and to HashLife.
    """

    def __init__(self, cell_side: int = 1) -> None:
        self.cell_side = cell_side
        self.nodes: dict[int, tuple[int, ...]] = {0: _EMPTY}  # the level, then the quarters
        self._numbers: dict[tuple[int, ...], int] = {}
        self._last_number = self._survivors = 0

    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int:
        if not nw | ne | sw | se:
            return 0
        key = (level, nw, ne, sw, se)
        if key not in self._numbers:
            self._last_number += 1
            self.nodes[self._last_number] = key
            self._numbers[key] = self._last_number
        return self._numbers[key]

    def split(self, level: int, node: int) -> tuple[int, ...]:
        return self.nodes[node][1:]

    def join_all(self, level: int, quarters: Words) -> Words:
        return np.array([self.join(level, *row) for row in quarters.tolist()], np.uint64)

    def split_all(self, level: int, nodes: Words) -> Words:
        rows = [self.split(level, node) for node in nodes.tolist()]
        return np.array(rows, np.uint64).reshape(-1, 4)

    def halves(self, level: int, nodes: set[int], first: int, second: int) -> set[int]:
        """Return two of the quarters of each node, leaving out empty ones."""
        return {self.nodes[node][1 + which] for node in nodes for which in (first, second)} - {0}

    def block_at(self, level: int, node: int, row: int, col: int) -> int:
        """Return the block that holds a cell, which is counted from the node's top left."""
        for bit in reversed(range(BLOCK_LEVEL, level)):
            node = self.nodes[node][1 + 2 * (row >> bit & 1) + (col >> bit & 1)]
        return node

    def population(self, level: int, node: int) -> int:
        total = 0
        for block, count in self._copies(level, node, BLOCK_LEVEL).items():
            if self.cell_side > 1:  # gather each cell's bits into its first
                block |= block >> 8
                for _ in range(self.cell_side - 1):
                    block |= block >> 1
                block &= _FIRST_BITS[self.cell_side]
            total += block.bit_count() * count
        return total

    def survey(self, level: int, root: int, square_level: int) -> tuple[float, float] | None:
        """Return how many squares of a level hold cells, or None if they are too many.

        The second number is for tiles, which only compiled code has.
        """
        copies = self._copies(level, root, square_level)
        count = sum(copies.values()) - copies.get(0, 0)
        return None if count >> 32 else (count, 0)

    def _copies(self, level: int, node: int, lowest: int) -> dict[int, int]:
        copies = {node: 1}
        for at in range(level, lowest, -1):
            parents, copies = copies, {}
            for parent, count in parents.items():
                for quarter in self.split(at, parent):
                    copies[quarter] = copies.get(quarter, 0) + count
        return copies

    def tidy(self, level: int, root: int) -> None:
        """Free every node outside `root`, if that is worth the time."""
        if len(self.nodes) > 2 * self._survivors + _MIN_GARBAGE:
            self.collect([root])

    def collect(self, roots: list[int]) -> None:
        """Free every node that is not within these. A freed node's number is never used again."""
        kept, pending = {0: _EMPTY}, list(roots)
        while pending:
            if (node := pending.pop()) not in kept:
                key = kept[node] = self.nodes[node]
                pending += key[1:] if key[0] > BLOCK_LEVEL + 1 else ()
        self._numbers = {key: node for node, key in kept.items()}
        self.nodes, self._survivors = kept, len(kept)


_BASE_LEVEL = 6  # at 64x64 NumPy's work begins to outweigh its overhead
_BYTES_PER_NODE = 400  # its tuple and numbers, and its share of the dictionaries
_FUTURES_PER_NODE = 8  # many more than this means that the store has freed most of their nodes


class _OutOfTimeError(Exception):
    pass


class HashLife:
    """Steps the nodes of one store by one rule. A store may serve only one of these."""

    # New leaves for each new node, lately. Only the choice between engines needs it, and beside
    # NumPy this HashLife is so slow that it is best taken to be hopeless until it proves otherwise.
    novelty = 1.0

    def __init__(self, store: NodeStore, rule: Any) -> None:
        """The rule is a `TableStepper` or, for cells with states, a `CountingStepper`."""
        self._store, self.join, self.split = store, store.join, store.split
        self._rules = [rule, getattr(rule, "second", None) or rule]  # by a generation's parity
        # The cells that the rule looks at, since its mask may be a single row or column.
        self._seen = ..., *(slice(None) if far else slice(1, -1) for far in rule.reach)
        self._deadline = 0.0
        self._first_rule = self._max_nodes = 0
        self._futures: dict[tuple[int, int, int], int] = {}
        self._held: list[list[int]] = []  # the nodes that each call of the descent still needs

    def advance(
        self,
        level: int,
        node: int,
        generations: int,
        keep: tuple[int, int],
        seconds: float,
        max_memory: int,
        starts_with_second: bool,
    ) -> int | None:
        """Return the centre, under 2^(level - 2) generations on, or None if time runs out.

        It may free any node but those within `keep`, which is a level and a node. If the rule
        alternates between two tables, only a single generation may start with the second.
        If a cell is several bits wide, each of its generations counts as that many.
        """
        self._deadline = perf_counter() + seconds
        self._held, self._max_nodes = [[keep[1]]], max_memory // _BYTES_PER_NODE
        self._first_rule = int(starts_with_second)
        if len(self._futures) > _FUTURES_PER_NODE * len(self._store.nodes):
            self._drop_freed_futures()
        try:
            return unwind(self._future(level, node, generations))
        except _OutOfTimeError:
            return None

    def _future(self, level: int, node: int, generations: int) -> Recursion:
        key = node, generations, self._first_rule
        if not node or self._futures.get(key) in self._store.nodes:  # its future may be freed
            return node and self._futures[key]
        if perf_counter() > self._deadline:
            raise _OutOfTimeError
        held = [node]
        self._held.append(held)
        if len(self._store.nodes) > self._max_nodes:
            self._collect()
            if len(self._store.nodes) > self._max_nodes * 3 // 4:
                raise MemoryError("HashLife needs more memory")
        if level <= _BASE_LEVEL:
            result = self._step_as_array(level, node, generations)
        else:
            half = 1 << (level - 3)
            first = half if generations >= half else 0
            grid = self._sixteenths(level, node)
            for side, count in ((3, first), (2, generations - first)):
                for corner in (4 * row + col for row in range(side) for col in range(side)):
                    part = self._join_at(level - 1, grid, corner)
                    if count:
                        grid[corner] = yield self._future(level - 1, part, count)
                    else:
                        inner = self._sixteenths(level - 1, part)
                        grid[corner] = self._join_at(level - 2, inner, 5)
                    held.append(grid[corner])
            result = self._join_at(level - 1, grid, 0)
        self._held.pop()
        self._futures[key] = result
        return result

    def _join_at(self, level: int, grid: list[int], corner: int) -> int:
        """Join the 2x2 nodes that start at one place in a grid of 4x4."""
        return self.join(level, grid[corner], grid[corner + 1], grid[corner + 4], grid[corner + 5])

    def _sixteenths(self, level: int, node: int) -> list[int]:
        nw, ne, sw, se = (self.split(level - 1, part) for part in self.split(level, node))
        return [*nw[:2], *ne[:2], *nw[2:], *ne[2:], *sw[:2], *se[:2], *sw[2:], *se[2:]]

    def _step_as_array(self, level: int, node: int, generations: int) -> int:
        cells, side = self._cells(level, node)[None], self._store.cell_side
        cells = as_states(cells, side) if side > 1 else cells
        quarter, generations = cells.shape[1] // 4, generations // side
        for done in range(generations):
            before, cells = cells, np.empty_like(cells[:, 2:, 2:])
            self._rules[(self._first_rule + done) % 2].apply(before[self._seen], cells)
        start = quarter - generations
        centre = cells[0, start : start + 2 * quarter, start : start + 2 * quarter]
        centre = as_bits(centre, side) if side > 1 else centre
        return self._node(level - 1, np.packbits(centre, axis=1, bitorder="little"))

    def _cells(self, level: int, node: int) -> Bytes:
        blocks = [node]
        for at in range(level, BLOCK_LEVEL, -1):
            blocks = [quarter for part in blocks for quarter in self.split(at, part)]
        axes = 2 * (level - BLOCK_LEVEL)  # a row's bit and a column's bit for each level
        rows = np.array(blocks, "<u8").view(np.uint8).reshape(*[2] * axes, 8)
        packed = rows.transpose(*range(0, axes + 1, 2), *range(1, axes, 2)).reshape(1 << level, -1)
        return np.unpackbits(np.ascontiguousarray(packed), axis=1, bitorder="little")

    def _node(self, level: int, packed: Bytes) -> int:
        by_block = packed.reshape(-1, 8, packed.shape[1]).swapaxes(1, 2).copy()
        grid: list[list[int]] = by_block.view("<u8")[..., 0].tolist()
        for at in range(BLOCK_LEVEL + 1, level + 1):
            evens = range(0, len(grid), 2)
            grid = [
                [self.join(at, *grid[y][x : x + 2], *grid[y + 1][x : x + 2]) for x in evens]
                for y in evens
            ]
        return grid[0][0]

    def _collect(self) -> None:
        self._store.collect([node for held in self._held for node in held])
        self._drop_freed_futures()

    def _drop_freed_futures(self) -> None:
        kept = self._store.nodes
        self._futures = {
            key: result
            for key, result in self._futures.items()
            if key[0] in kept and result in kept
        }
