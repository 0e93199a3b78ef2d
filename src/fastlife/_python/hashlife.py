"""HashLife in plain Python. `_backend.NodeStore` describes it; small squares go as arrays."""

import numpy as np

from fastlife._python.strips import CompiledRule
from fastlife._shared.recursion import Recursion, unwind
from fastlife._shared.types import BLOCK_LEVEL, Bytes, Words

_BASE_LEVEL = 6  # at 64x64 NumPy's work begins to outweigh its overhead
_BYTES_PER_NODE = 400  # its tuple and numbers, and its share of the dictionaries
_MIN_LITTER = 1 << 14
_EMPTY = (0, 0, 0, 0, 0)
_MIDDLES = (0, 1, 4, 5)  # a 2x2 square within 4x4


class NodeStore:
    novelty = 0.0  # there is no other engine to turn to

    def __init__(self, rule: CompiledRule) -> None:
        self._rules = [rule, rule.second or rule]  # from even generations, and from odd
        self.alternates, self._first_rule = bool(rule.second), 0
        self._nodes: dict[int, tuple[int, ...]] = {0: _EMPTY}  # the level, then the quarters
        self._numbers: dict[tuple[int, ...], int] = {}
        self._futures: dict[tuple[int, int, int], int] = {}
        self._last_number = self._survivors = 0
        self._held: list[list[int]] = []  # what each call of the descent still needs
        self._max_nodes = 0

    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int:
        if not nw | ne | sw | se:
            return 0
        key = (level, nw, ne, sw, se)
        if key not in self._numbers:
            self._last_number += 1
            self._nodes[self._last_number] = key
            self._numbers[key] = self._last_number
        return self._numbers[key]

    def split(self, level: int, node: int) -> tuple[int, ...]:
        return self._nodes[node][1:]

    def join_all(self, level: int, quarters: Words) -> Words:
        return np.array([self.join(level, *row) for row in quarters.tolist()], np.uint64)

    def split_all(self, level: int, nodes: Words) -> Words:
        rows = [self.split(level, node) for node in nodes.tolist()]
        return np.array(rows, np.uint64).reshape(-1, 4)

    def population(self, level: int, node: int) -> int:
        copies = self._copies(level, node, BLOCK_LEVEL)
        return sum(block.bit_count() * count for block, count in copies.items())

    def occupied(self, level: int, node: int) -> float:
        return sum(count for part, count in self._copies(level, node, 5).items() if part)

    def _copies(self, level: int, node: int, lowest_level: int) -> dict[int, int]:
        copies = {node: 1}
        for at in range(level, lowest_level, -1):
            parents, copies = copies, {}
            for parent, count in parents.items():
                for quarter in self.split(at, parent):
                    copies[quarter] = copies.get(quarter, 0) + count
        return copies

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
        """There is no other engine to turn to, so this never runs out of time."""
        self._held, self._max_nodes = [[keep[1]]], max_memory // _BYTES_PER_NODE
        self._first_rule = int(starts_with_second)
        return unwind(self._future(level, node, generations))

    def _future(self, level: int, node: int, generations: int) -> Recursion:
        key = node, generations, self._first_rule
        if not node or key in self._futures:
            return node and self._futures[key]
        held = [node]
        self._held.append(held)
        if len(self._nodes) > self._max_nodes:
            self._collect()
            if len(self._nodes) > self._max_nodes * 3 // 4:
                raise MemoryError("HashLife needs more memory")
        if level <= _BASE_LEVEL:
            result = self._step_as_array(level, node, generations)
        else:
            half = 1 << (level - 3)
            first = half if generations >= half else 0
            grid = self._sixteenths(level, node)
            for side, count in ((3, first), (2, generations - first)):
                for corner in (4 * row + col for row in range(side) for col in range(side)):
                    part = self.join(level - 1, *(grid[corner + i] for i in _MIDDLES))
                    if count:
                        grid[corner] = yield self._future(level - 1, part, count)
                    else:
                        inner = self._sixteenths(level - 1, part)
                        grid[corner] = self.join(level - 2, *(inner[5 + i] for i in _MIDDLES))
                    held.append(grid[corner])
            result = self.join(level - 1, *(grid[i] for i in _MIDDLES))
        self._held.pop()
        self._futures[key] = result
        return result

    def _sixteenths(self, level: int, node: int) -> list[int]:
        nw, ne, sw, se = (self.split(level - 1, part) for part in self.split(level, node))
        return [*nw[:2], *ne[:2], *nw[2:], *ne[2:], *sw[:2], *se[:2], *sw[2:], *se[2:]]

    def _step_as_array(self, level: int, node: int, generations: int) -> int:
        cells, quarter = self._cells(level, node)[None], 1 << (level - 2)
        for done in range(generations):
            before, cells = cells, np.empty_like(cells[:, 2:, 2:])
            self._rules[(self._first_rule + done) % 2].apply(before, cells)
        start = quarter - generations
        centre = cells[0, start : start + 2 * quarter, start : start + 2 * quarter]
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
        if level == BLOCK_LEVEL:
            return int.from_bytes(packed.tobytes(), "little")
        rows, cols = (side // 2 for side in packed.shape)
        parts = (
            packed[:rows, :cols],
            packed[:rows, cols:],
            packed[rows:, :cols],
            packed[rows:, cols:],
        )
        return self.join(level, *(self._node(level - 1, part) for part in parts))

    def tidy(self, level: int, root: int) -> None:
        if len(self._nodes) > 2 * self._survivors + _MIN_LITTER:
            self._held = [[root]]
            self._collect()

    def _collect(self) -> None:
        kept, pending = {0: self._nodes[0]}, [node for held in self._held for node in held]
        while pending:
            if (node := pending.pop()) not in kept:
                key = kept[node] = self._nodes[node]
                pending += key[1:] if key[0] > BLOCK_LEVEL + 1 else ()
        self._futures = {
            key: result
            for key, result in self._futures.items()
            if key[0] in kept and result in kept
        }
        self._numbers = {key: node for node, key in kept.items()}
        self._nodes, self._survivors = kept, len(kept)
