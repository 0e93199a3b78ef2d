"""Interned quadtree nodes in plain Python. `_kernels.NodeStore` describes them."""

import numpy as np

from fastlife._shared.types import BLOCK_LEVEL, Words

_MIN_GARBAGE = 1 << 14  # nodes; fewer are not worth a collection
_EMPTY: tuple[int, ...] = (0, 0, 0, 0, 0)


class NodeStore:
    def __init__(self) -> None:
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

    def population(self, level: int, node: int) -> int:
        copies = {node: 1}
        for at in range(level, BLOCK_LEVEL, -1):
            parents, copies = copies, {}
            for parent, count in parents.items():
                for quarter in self.split(at, parent):
                    copies[quarter] = copies.get(quarter, 0) + count
        return sum(block.bit_count() * count for block, count in copies.items())

    def tidy(self, level: int, root: int) -> None:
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
